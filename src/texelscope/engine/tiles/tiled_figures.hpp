#pragma once

#include "engine/tiles/tile_parts.hpp"
#include "engine/tiles/tiled_recipe.hpp"

namespace txs::engine {

/// As `figuresOf`, of the recipe's regions or else of the whole frame. It reads only the tiles that
/// regions have pixels in. Quantiles of samples wider than 16 bits take up to four passes over the
/// tiles of a large region. With all the parts `known`, only those passes read any.
measures::Findings figuresInTiles(const TiledRecipe& recipe, bool ofRegions,
                                  const measures::Columns& columns,
                                  std::span<const PartTotals> known = {});

/// Of that part of those tiles.
PartTotals totalsOfPart(const TiledRecipe& recipe, bool ofRegions, const measures::Columns& columns,
                        Shard part);

} // namespace txs::engine
