#pragma once

#include <optional>
#include <string_view>

#include "engine/figure/strokes.hpp"

namespace txs::engine {

struct Lettering {
    /// The baseline starts at the origin.
    std::vector<Stroke> strokes{};
    double width = 0;
    double height = 0;

    /// On an RGB u8 picture, with the baseline starting there.
    void draw(MutableImageView picture, Point start, std::uint32_t color) const;
};

/// With digits of that height. The letters are our own, so that a figure is the same on every
/// machine, and on one that has no fonts. Nothing if one is missing.
std::optional<Lettering> letter(std::string_view text, double height);

} // namespace txs::engine
