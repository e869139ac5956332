#pragma once

#include "engine/tiles/tiled_recipe.hpp"

namespace txs::engine {

/// As `figuresOf`, of the recipe's regions or else of the whole frame. It reads only the tiles that
/// regions have pixels in. Quantiles of samples wider than 16 bits take up to four passes over the
/// tiles of a large region.
measures::Findings figuresInTiles(const TiledRecipe& recipe, bool ofRegions,
                                  const measures::Columns& columns);

} // namespace txs::engine
