#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/image.hpp"

namespace txs::engine {

/// An open path.
using Stroke = std::vector<Point>;

/// Smooth, with round ends, on an RGB u8 picture.
void drawStrokes(MutableImageView picture, std::span<const Stroke> strokes, double width,
                 std::uint32_t color, double opacity = 1);

} // namespace txs::engine
