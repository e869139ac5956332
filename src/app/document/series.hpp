#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "document/display.hpp"

namespace txs::document {

/// The least and greatest of some values. It is empty if all were NaN or infinite.
struct Extent {
    float low = std::numeric_limits<float>::infinity();
    float high = -std::numeric_limits<float>::infinity();

    void include(Extent other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
    [[nodiscard]] bool empty() const { return low > high; }
};

/// One value for each frame. A plot draws the extent of each column of pixels, so that no spike
/// is lost however many frames the column holds.
class Series {
public:
    void append(float value);
    [[nodiscard]] const std::vector<float>& values() const { return values_; }

    /// Of the frames first <= i < last, in time that follows the logarithm of their number.
    [[nodiscard]] Extent extent(std::size_t first, std::size_t last) const;

    /// Splits `frames` into equal columns. Each frame within it counts in exactly one.
    [[nodiscard]] std::vector<Extent> decimate(Interval frames, int columns) const;

private:
    std::vector<float> values_;
    /// An entry of each level sums up one block of the level below.
    std::vector<std::vector<Extent>> levels_;
};

/// About `wanted` round numbers within the interval, none closer than `leastStep`.
std::vector<double> axisTicks(Interval axis, int wanted, double leastStep = 0);

} // namespace txs::document
