#pragma once

#include <optional>
#include <span>

#include "core/metadata.hpp"
#include "core/region.hpp"

namespace txs::document {

/// A mark's whole coordinates are the centres of pixels. This is where it lies on the picture.
inline Point onPicture(Point point) {
    return {point.x + 0.5, point.y + 0.5};
}
/// The reverse. With `whole`, it is the centre of the pixel that holds the place.
Point linePointAt(Point place, bool whole);

/// The nearest point that is level with `from`, upright or at 45 degrees.
Point straightened(Point from, Point to);

struct LineHit {
    std::size_t mark = 0;
    /// With none, the line as a whole.
    std::optional<std::size_t> point{};
};

/// A line's point within reach of a place on the picture, or else a line within half of that.
std::optional<LineHit> pickLine(std::span<const Mark> marks, Point place, double reach);

/// In the pixel size's unit.
double lengthOf(const Mark& line, const PixelSize& pixel);

} // namespace txs::document
