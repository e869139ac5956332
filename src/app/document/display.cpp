#include "document/display.hpp"

#include <cmath>
#include <numeric>

namespace txs::document {
namespace {

std::uint32_t blendStops(std::span<const std::uint32_t> stops, double position) {
    const double along = position * static_cast<double>(stops.size() - 1);
    const std::size_t first = std::min(static_cast<std::size_t>(along), stops.size() - 2);
    std::uint32_t color = 0;
    for (const unsigned shift : {0U, 8U, 16U}) {
        const double level =
            std::lerp((stops[first] >> shift) & 255U, (stops[first + 1] >> shift) & 255U,
                      along - static_cast<double>(first));
        color |= static_cast<std::uint32_t>(std::lround(level)) << shift;
    }
    return color;
}

engine::Window exposed(Interval window, double stops) {
    return {window.low, stops == 0 ? window.high : window.low + window.width() / std::exp2(stops)};
}

} // namespace

double Display::valueAt(double position) const {
    const engine::Window span = exposed(activeWindow(), exposure);
    return std::lerp(span.low, span.high, srgb ? engine::decodeSrgb(position) : position);
}

double Display::positionOf(double value) const {
    const engine::Window span = exposed(activeWindow(), exposure);
    const double share =
        std::clamp((value - span.low) / std::max(span.high - span.low, 1e-30), 0.0, 1.0);
    return srgb && share < 1 ? engine::encodeSrgb(share) : share;
}

std::uint32_t Display::colorAt(double position) const {
    // Viridis and magma are by Nathaniel Smith and Stefan van der Walt (CC0), here in nine stops.
    using Stops = std::array<std::uint32_t, 9>;
    constexpr Stops viridis{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                            0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    constexpr Stops magma{0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779,
                          0xe75263, 0xfc8961, 0xfec488, 0xfcfdbf};
    constexpr std::array<std::uint32_t, 5> diverging{0x2a4bb8, 0x86abf0, 0xeeeeee, 0xf09878,
                                                     0xb3122a};
    constexpr std::array<std::uint32_t, 2> grey{0x000000, 0xffffff};
    position = std::clamp(position, 0.0, 1.0);
    if (map == ColorMap::Clipping && (position == 0 || position == 1)) {
        return position == 0 ? 0x2060ff : 0xff3030;
    }
    position = inverted ? 1 - position : position;
    switch (map) {
    case ColorMap::Viridis:
        return blendStops(viridis, position);
    case ColorMap::Magma:
        return blendStops(magma, position);
    case ColorMap::Diverging:
        return blendStops(diverging, position);
    default:
        return blendStops(grey, position);
    }
}

bool Display::mapped(const ImageFormat& format) const {
    return !composite() && (channel >= 0 || format.colorChannels() == 1);
}

void Display::separate(const ImageFormat& format, std::span<const ChannelLabel> labels,
                       std::span<const engine::Window> windows) {
    if (const int count = format.colorChannels(); std::ssize(channels) != count) {
        channels.clear();
        active = 0;
        channel = -1;
        for (int index = 0; index < count; ++index) {
            channels.push_back({.color = engine::startingColor(format, labels, index)});
        }
    }
    for (std::size_t index = 0; index < channels.size(); ++index) {
        channels[index].window = {windows[index].low, windows[index].high};
    }
}

void Display::join() {
    window = activeWindow();
    channels.clear();
    active = 0;
}

void Display::show(int only) {
    channel = only;
    if (only >= 0 && only < std::ssize(channels)) {
        active = static_cast<std::size_t>(only);
    }
}

engine::ColorTable Display::colorTable() const {
    engine::ColorTable table{};
    for (std::size_t level = 0; level < table.size(); ++level) {
        table.at(level) = colorAt(static_cast<double>(level) / 255);
    }
    return table;
}

std::vector<engine::Shading> Display::shadings(const ImageFormat& format) const {
    const Interval shared = activeWindow();
    if (mapped(format)) {
        return {{std::clamp(channel, 0, format.channels - 1), exposed(shared, exposure),
                 colorTable(), srgb}};
    }
    std::vector<engine::Shading> all;
    const int count =
        std::min(format.colorChannels(), channels.empty() ? 3 : static_cast<int>(channels.size()));
    for (int index = 0; index < count; ++index) {
        const ChannelDisplay own = channels.empty()
                                       ? ChannelDisplay{shared, 0xff0000U >> (8 * index)}
                                       : channels[static_cast<std::size_t>(index)];
        if (own.shown) {
            all.push_back({index, exposed(own.window, exposure), engine::rampTo(own.color), srgb});
        }
    }
    return all;
}

Interval histogramRange(Interval values, SampleType type, int bins) {
    if (type == SampleType::U8) {
        return {0, 256};
    }
    if (!std::isfinite(values.width()) || values.width() < 0) {
        return {0, fullScale(type)};
    }
    if (!isFloating(type)) {
        return {values.low, values.low + bins * std::ceil((values.width() + 1) / bins)};
    }
    return values.width() > 0
               ? values
               : Interval{values.low, values.low + std::max(1.0, std::abs(values.low))};
}

Interval autoWindow(std::span<const std::uint64_t> counts, Interval range, Interval values) {
    const std::uint64_t spare =
        std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}) / 1000;
    const auto binsToSkip = [&](auto bin, auto end) {
        double skipped = 0;
        for (std::uint64_t seen = 0; bin != end && seen + *bin <= spare; ++bin, ++skipped) {
            seen += *bin;
        }
        return skipped;
    };
    const double binWidth = range.width() / static_cast<double>(counts.size());
    const Interval window{
        std::max(values.low, range.low + binWidth * binsToSkip(counts.begin(), counts.end())),
        std::min(values.high, range.high - binWidth * binsToSkip(counts.rbegin(), counts.rend()))};
    if (window.width() > 0) {
        return window;
    }
    // A flat image: show it between black and white.
    return std::isfinite(values.low) && values.low != 0
               ? Interval{values.low - std::abs(values.low), values.low + std::abs(values.low)}
               : Interval{0, 1};
}

} // namespace txs::document
