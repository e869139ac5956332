#include "viewer/ui/legends.hpp"

#include <array>

namespace txs::viewer {

std::string channelName(const ImageFormat& format, int channel,
                        std::span<const ChannelLabel> labels) {
    if (const auto at = static_cast<std::size_t>(channel);
        std::ssize(labels) == format.channels && at < labels.size() && !labels[at].name.empty()) {
        return labels[at].name;
    }
    if (format.dataChannels) {
        return fmt::format("C{}", channel);
    }
    constexpr std::array colors{"R", "G", "B"};
    return channel >= format.colorChannels() ? "A"
           : format.channels < 3             ? "Grey"
                                             : colors.at(static_cast<std::size_t>(channel));
}

std::uint32_t lightened(std::uint32_t color) {
    return ((color & 0xfefefeU) >> 1U) + ((color & 0xf8f8f8U) >> 3U) + 0x616161U;
}

std::uint32_t legibleColor(const document::Display& display, const ImageFormat& format,
                           int channel) {
    const std::uint32_t color = channel < std::ssize(display.channels)
                                    ? display.channels[static_cast<std::size_t>(channel)].color
                                : channel < format.colorChannels()
                                    ? engine::startingColor(format, {}, channel)
                                    : 0xffffff;
    return lightened(color);
}

ImU32 channelColor(const ImageFormat& format, int channel) {
    constexpr std::array colors{ui::rgb(0xff8585), ui::rgb(0x7fe39a), ui::rgb(0x85b4ff)};
    return !format.dataChannels && format.colorChannels() > 1 &&
                   channel < std::min(3, format.colorChannels())
               ? colors.at(static_cast<std::size_t>(channel))
               : ui::color::text;
}

ImU32 stageColor(StageKind stage) {
    // In the order of StageKind.
    constexpr std::array colors{ui::color::dim,    ui::rgb(0xf57ae0), ui::rgb(0xff9147),
                                ui::rgb(0x3fd9c8), ui::rgb(0x5c9dff), ui::rgb(0xb794ff),
                                ui::rgb(0x6ee7a0), ui::rgb(0xffc233), ui::rgb(0xc9ced8)};
    static_assert(colors.size() == static_cast<std::size_t>(StageKind::Encode) + 1);
    return colors.at(static_cast<std::size_t>(stage));
}

void drawColorRamp(ImDrawList& list, ImVec2 from, ImVec2 to, const document::Display& display) {
    constexpr int steps = 16;
    for (int i = 0; i < steps; ++i) {
        const auto x = [&](int step) {
            return std::lerp(from.x, to.x, static_cast<float>(step) / steps);
        };
        const ImU32 left = ui::rgb(display.colorAt(1.0 * i / steps));
        const ImU32 right = ui::rgb(display.colorAt((i + 1.0) / steps));
        list.AddRectFilledMultiColor({x(i), from.y}, {x(i + 1), to.y}, left, right, right, left);
    }
}

} // namespace txs::viewer
