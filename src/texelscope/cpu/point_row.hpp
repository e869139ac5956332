#pragma once

#include <span>
#include <vector>

#include "core/filter_plan.hpp"
#include "cpu/step.hpp"

namespace txs::cpu {

/// One of a row of pointwise steps, each of which feeds the next.
struct PointLink {
    const FilterPlan* plan = nullptr;
    const Step* step = nullptr;
    /// The same rectangle of its further inputs.
    std::array<ImageView, 2> others{};
};

/// Takes a few thousand bytes at a time through all of the steps, within the first cache.
void runPoints(std::span<const PointLink> links, ImageView input, MutableImageView output,
               bool bypassCache);

/// Whether `tableFor` would save time on that many pixels. All the steps have `sampleCycles`.
bool worthATable(std::span<const FilterPlan> steps, std::int64_t pixels);

/// One look-up with the same results, found by running the steps on every value.
Step tableFor(std::span<const FilterPlan> steps);

} // namespace txs::cpu
