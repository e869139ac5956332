#include "document/palette.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace txs::document {

std::uint32_t paletteColor(std::size_t shade) {
    // Light enough to read on the dark theme.
    constexpr std::array<std::uint32_t, 8> first{0x4cc9f0, 0xff6b8b, 0x6ee7a0, 0xb794ff,
                                                 0xff8547, 0x5c8dff, 0xa6e84f, 0xf57ae0};
    if (shade < first.size()) {
        return first.at(shade);
    }
    // Steps of the golden ratio never come back to a hue. These run from green round to orange.
    const double share = std::fmod(static_cast<double>(shade) * std::numbers::phi, 1.0);
    const double hue = (85 + 300 * share) / 60;
    // The nearest hues are 13, 21, 34 or 55 steps apart, none of which four divides.
    const double saturation = shade % 2 == 0 ? 0.4 : 0.72;
    const double brightness = shade % 4 < 2 ? 250 : 195;
    std::uint32_t color = 0;
    for (const double channel : {5, 3, 1}) {
        const double sector = std::fmod(channel + hue, 6.0);
        const double level = 1 - saturation * std::clamp(std::min(sector, 4 - sector), 0.0, 1.0);
        color = color << 8U | static_cast<std::uint32_t>(std::lround(brightness * level));
    }
    return color;
}

std::size_t ClassShades::of(const std::string& name, std::uint64_t file) {
    const std::lock_guard lock(mutex_);
    return shades_.try_emplace({file, name}, shades_.size()).first->second;
}

std::size_t ClassShades::peek(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = shades_.find({0, name});
    return found != shades_.end() ? found->second : shades_.size();
}

} // namespace txs::document
