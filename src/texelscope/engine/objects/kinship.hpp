#pragma once

#include <span>

#include "core/region.hpp"
#include "core/region_recipe.hpp"
#include "core/thread_pool.hpp"

// What regions are to each other. Each of these takes a frame's regions together.

namespace txs::engine {

/// The pixels of the frame that are in any of them.
SpanMask pixelsOfAll(std::span<const Region> regions, Size frame, ThreadPool& pool);

/// Names each object's parent: the region with most of its pixels, or the earlier of two. A region
/// counts its own objects, and any others of which it holds over half, since regions may overlap.
void relate(std::span<Region> parents, std::span<Region> objects, Size frame, ThreadPool& pool);

/// Applies the recipe's `grow` and `ring`. Each region keeps its first pixels in `kin.inner`.
void grow(std::span<Region> regions, const RegionRecipe& recipe, Size frame, ThreadPool& pool);

} // namespace txs::engine
