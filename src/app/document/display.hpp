#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/image.hpp"

namespace txs::document {

enum class ColorMap : std::uint8_t { Grey, Viridis, Magma, Diverging, Clipping };
inline constexpr std::array colorMapNames{"Grey", "Viridis", "Magma", "Blue to red",
                                          "Mark clipped"};

struct Interval {
    double low = 0;
    double high = 1;
    [[nodiscard]] double width() const { return high - low; }
    bool operator==(const Interval&) const = default;
};

/// How stored values become colours. It never changes a result.
struct Display {
    /// The values shown as black and white.
    Interval window{};
    /// The one channel to show, or -1 for all.
    int channel = -1;
    ColorMap map = ColorMap::Grey;
    /// For min-is-white files.
    bool inverted = false;

    /// Whether one channel is shown, through the colour map.
    [[nodiscard]] bool mapped(const ImageFormat& format) const;
    /// 0xRRGGBB for a position in the window, from 0 to 1.
    [[nodiscard]] std::uint32_t colorAt(double position) const;
    bool operator==(const Display&) const = default;
};

/// The range for a histogram of `bins` bins to cover. Each bin of an integer image holds the same
/// number of levels, or the plot would be a comb.
Interval histogramRange(Interval values, SampleType type, int bins);

/// A window that leaves out the darkest and brightest thousandth of the counted samples, which
/// lie in `values`.
Interval autoWindow(std::span<const std::uint64_t> counts, Interval range, Interval values);

} // namespace txs::document
