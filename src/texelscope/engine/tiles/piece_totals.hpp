#pragma once

#include <span>
#include <vector>

#include "engine/tiles/tile_parts.hpp"
#include "engine/tiles/tiled_recipe.hpp"

// The figures of regions' samples, added up from their pieces in each tile. The recipe's own
// regions come first. `blank` is a pixel of the values that are measured.

namespace txs::engine {

/// `known` is passed over unless it has every part, in order. Throws Error if they are of other
/// work.
measures::Findings pieceTotals(const TiledRecipe& recipe, std::vector<const Region*> regions,
                               const measures::Columns& columns, const Processed& blank,
                               std::span<const PartTotals> known);

PartTotals pieceTotalsOfPart(const TiledRecipe& recipe, std::vector<const Region*> regions,
                             const measures::Columns& columns, const Processed& blank, Shard part);

} // namespace txs::engine
