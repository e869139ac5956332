#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/image.hpp"

namespace txs::engine {

/// An open path.
using Stroke = std::vector<Point>;

/// Smooth, with round ends, on an RGB u8 picture.
void drawStrokes(MutableImageView picture, std::span<const Stroke> strokes, double width,
                 std::uint32_t color, double opacity = 1);

struct Lettering {
    /// The baseline starts at the origin.
    std::vector<Stroke> strokes{};
    double width = 0;
};

/// A length and its unit, with digits of that height. The letters are our own, so that a figure is
/// the same on every machine, and on one that has no fonts. Throws Error for one that is missing.
Lettering letter(std::string_view text, double height);

} // namespace txs::engine
