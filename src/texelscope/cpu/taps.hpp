#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace txs::cpu {

enum class Resampling : std::uint8_t { Linear, Cubic, Area, Nearest };

/// Along one axis of a resize: the pixels of the input that make each of the output.
struct Taps {
    struct Range {
        int begin = 0;
        int end = 0;
    };

    /// With `antialias`, Linear and Cubic widen by the factor that they shrink by.
    Taps(int from, int to, Resampling method, bool antialias);

    /// Neither end ever falls.
    std::vector<Range> ranges{};
    /// `most` for each range, padded with zeros. Each range's add up to 1.
    std::vector<float> weights{};
    /// The length of the longest range.
    int most = 0;
    /// How far a range passes its pixel's footprint.
    int reach = 0;

    [[nodiscard]] const Range& rangeOf(int pixel) const {
        return ranges[static_cast<std::size_t>(pixel)];
    }
    [[nodiscard]] std::span<const float> weightsOf(int pixel) const {
        return {&weights[static_cast<std::size_t>(pixel) * static_cast<std::size_t>(most)],
                static_cast<std::size_t>(rangeOf(pixel).end - rangeOf(pixel).begin)};
    }
    /// The pixels of the input that these of the output read.
    [[nodiscard]] Range readBy(Range pixels) const {
        return {rangeOf(pixels.begin).begin, rangeOf(pixels.end - 1).end};
    }
    /// The pixels of the output whose ranges hold any of these of the input.
    [[nodiscard]] Range readersOf(Range pixels) const;
};

} // namespace txs::cpu
