#pragma once

#include <functional>
#include <span>

#include "core/filter_plan.hpp"
#include "core/reorder.hpp"
#include "core/span_mask.hpp"
#include "core/thread_pool.hpp"

namespace txs::cpu {

struct ChainOptions {
    /// How the input and the output are stored, against the order that the steps expect.
    Reorder input{};
    Reorder output{};
    /// Asked before each tile, on any thread. Returning true throws Cancelled.
    const std::function<bool()>* cancelled = nullptr;
};

/// Whether the output may be the very memory of the input.
bool runsInPlace(std::span<const FilterPlan> steps, const ChainOptions& options);

/// Runs one or more steps, a tile at a time, so that what lies between them stays in the cache.
/// The views do not overlap, unless they are one and the chain `runsInPlace`.
void runChain(std::span<const FilterPlan> steps, ImageView input, MutableImageView output,
              ThreadPool& pool, const ChainOptions& options = {});

/// Likewise into a view of one channel for each of the result's. None overlaps the input.
void runChainToPlanes(std::span<const FilterPlan> steps, ImageView input,
                      std::span<const MutableImageView> planes, ThreadPool& pool,
                      const ChainOptions& options = {});

/// Computes only the tiles that the mask touches, and takes the result inside it, as
/// `replaceInside` does. `image` holds the input's pixels, and may be its memory.
void runChainInside(std::span<const FilterPlan> steps, ImageView input, MutableImageView image,
                    const SpanMask& mask, ThreadPool& pool, const ChainOptions& options = {});

} // namespace txs::cpu
