#include "cpu/taps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"

namespace txs::cpu {
namespace {

double cubicWeight(double distance) {
    return distance < 1 ? (1.5 * distance - 2.5) * distance * distance + 1
                        : ((-0.5 * distance + 2.5) * distance - 4) * distance + 2;
}

} // namespace

Taps::Taps(int from, int to, Resampling method, bool antialias)
    : ranges(static_cast<std::size_t>(to)) {
    // Lengths are in units that make every centre and edge whole, so no tap is a rounding error.
    const std::int64_t inputPixel = 2 * std::int64_t{to};
    const std::int64_t outputPixel = 2 * std::int64_t{from};
    const std::int64_t unit = antialias ? std::max(inputPixel, outputPixel) : inputPixel;
    const std::int64_t support = method == Resampling::Area    ? (inputPixel + outputPixel) / 2
                                 : method == Resampling::Cubic ? 2 * unit
                                                               : unit;
    const auto centreOf = [&](std::int64_t pixel) { return (2 * pixel + 1) * from; };
    for (int pixel = 0; pixel < to; ++pixel) {
        const std::int64_t centre = centreOf(pixel);
        const auto under = static_cast<int>(centre / inputPixel);
        const auto bound = [&](std::int64_t place) {
            return static_cast<int>(
                std::clamp<std::int64_t>(divideRoundingDown(place - to, inputPixel) + 1, 0, from));
        };
        const Range range = method == Resampling::Nearest
                                ? Range{under, under + 1}
                                : Range{bound(centre - support), bound(centre + support - 1)};
        ranges[static_cast<std::size_t>(pixel)] = range;
        most = std::max(most, range.end - range.begin);
    }
    if (method == Resampling::Linear || method == Resampling::Cubic) {
        reach = static_cast<int>(
            divideRoundingUp(std::max<std::int64_t>(support - from, 0), inputPixel));
    }

    weights.resize(ranges.size() * static_cast<std::size_t>(most));
    std::vector<double> exact;
    const double perUnit = 1 / static_cast<double>(unit);
    for (int pixel = 0; pixel < to; ++pixel) {
        exact.clear();
        for (int tap = rangeOf(pixel).begin; tap < rangeOf(pixel).end; ++tap) {
            const std::int64_t distance = std::abs(tap * inputPixel + to - centreOf(pixel));
            exact.push_back(
                method == Resampling::Nearest ? 1
                : method == Resampling::Cubic
                    ? (distance == unit ? 0 : cubicWeight(static_cast<double>(distance) * perUnit))
                : method == Resampling::Area
                    ? static_cast<double>(std::min({support - distance, inputPixel, outputPixel}))
                    : static_cast<double>(support - distance));
        }
        const double scale = 1 / std::accumulate(exact.begin(), exact.end(), 0.0);
        std::ranges::transform(exact, weights.begin() + std::ptrdiff_t{pixel} * most,
                               [&](double weight) { return static_cast<float>(weight * scale); });
    }
}

Taps::Range Taps::readersOf(Range pixels) const {
    const auto count = [&](const auto& before) {
        return static_cast<int>(std::ranges::partition_point(ranges, before) - ranges.begin());
    };
    return {count([&](const Range& range) { return range.end <= pixels.begin; }),
            count([&](const Range& range) { return range.begin < pixels.end; })};
}

} // namespace txs::cpu
