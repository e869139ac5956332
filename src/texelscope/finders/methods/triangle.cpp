#include <algorithm>

#include "finders/definition.hpp"

namespace txs::finders {
namespace {

/// The furthest below the line from the peak to the end of its longer tail, as scikit-image finds
/// it.
std::size_t triangleBin(std::span<const std::uint64_t> counts) {
    const std::size_t last = counts.size() - 1;
    const auto peak =
        static_cast<std::size_t>(std::max_element(counts.begin(), counts.end()) - counts.begin());
    const bool tailIsAbove = peak < last - peak;
    const std::size_t width = tailIsAbove ? last - peak : peak;
    const auto binAt = [&](std::size_t step) { return tailIsAbove ? last - step : step; };
    const auto depthAt = [&](std::size_t step) {
        return static_cast<std::int64_t>(counts[peak] * step) -
               static_cast<std::int64_t>(counts[binAt(step)] * width);
    };
    std::size_t deepest = 0;
    for (std::size_t step = 1; step < width; ++step) {
        deepest = depthAt(step) > depthAt(deepest) ? step : deepest;
    }
    return binAt(deepest);
}

} // namespace

Definition triangleFinder() {
    return {.name = "triangle",
            .summary = "Above the triangle's level, for a few faint objects on much background",
            .level = [](Plane& plane, const Settings&) {
                const LevelHistogram& bins = plane.histogram();
                return bins.counts.empty() ? 0 : bins.levelOf(triangleBin(bins.counts));
            }};
}

} // namespace txs::finders
