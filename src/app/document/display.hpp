#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "engine/figure/shading.hpp"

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

/// The most exposure, either way, in stops.
inline constexpr double mostStops = 20;

struct ChannelDisplay {
    Interval window{};
    /// 0xRRGGBB.
    std::uint32_t color = 0xffffff;
    bool shown = true;
    bool operator==(const ChannelDisplay&) const = default;
};

/// How stored values become colours. It never changes a result.
struct Display {
    /// The values shown as black and white, unless the channels have their own.
    Interval window{};
    /// The one channel to show, or -1 for all.
    int channel = -1;
    ColorMap map = ColorMap::Grey;
    /// For min-is-white files.
    bool inverted = false;
    /// One for each channel but alpha, or none where they make one grey or RGB picture.
    std::vector<ChannelDisplay> channels{};
    /// The one of those whose window is being set.
    std::size_t active = 0;
    /// In stops. Each one halves the span from black to white, in every window.
    double exposure = 0;
    /// The values are linear light, which is encoded for the screen.
    bool srgb = false;
    /// The colours are stored multiplied by alpha.
    bool premultiplied = false;

    /// Gives each channel one of these windows. Colours and switches stay if the number does.
    void separate(const ImageFormat& format, std::span<const ChannelLabel> labels,
                  std::span<const engine::Window> windows);
    /// Back to one window for all, which is the active channel's.
    void join();
    /// Sets `channel`, which becomes the active one.
    void show(int only);
    /// The shared window, or else the active channel's.
    [[nodiscard]] Interval& activeWindow() {
        return channels.empty() ? window : channels[active].window;
    }
    [[nodiscard]] Interval activeWindow() const {
        return channels.empty() ? window : channels[active].window;
    }
    /// The channel that this window is for, or -1 for all.
    [[nodiscard]] int activeChannel() const {
        return channels.empty() ? channel : static_cast<int>(active);
    }
    /// Whether the channels add up, each in its own colour.
    [[nodiscard]] bool composite() const {
        return !channels.empty() && channel < 0 && (channels.size() > 1 || map == ColorMap::Grey);
    }
    [[nodiscard]] bool showsAlpha(const ImageFormat& format) const {
        return format.hasAlpha() && channel < 0 && channels.empty();
    }
    /// The value that gets the colour at this position, from 0 to 1, in the active window.
    [[nodiscard]] double valueAt(double position) const;
    /// The reverse.
    [[nodiscard]] double positionOf(double value) const;
    /// What the canvas shows, for a figure.
    [[nodiscard]] std::vector<engine::Shading> shadings(const ImageFormat& format) const;
    [[nodiscard]] engine::ColorTable colorTable() const;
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
