#pragma once

#include <optional>

#include "core/region.hpp"

namespace txs {

/// Its ring, with `shape` set. Under `center`, an ellipse in a box of whole pixels gets exactly the
/// pixels of ImageJ's oval. Throws Error if a corner is past the limit.
Part shapePart(const Shape& shape, FillRule rule);

/// The same, turned clockwise about its centre. It is then a plain polygon.
Part turnedPart(const Shape& shape, double degrees, FillRule rule);

/// The part's shape, unless its rings have been changed into something else.
std::optional<Shape> shapeOf(const Part& part);
/// Likewise for a region of one part.
std::optional<Shape> shapeOf(const Region& region);

/// The box around a part's vertices, of which it has some.
Shape shapeAround(const Part& part, Shape::Kind kind);

/// The points centre + u cos t + v sin t.
Ring ellipseRing(Point centre, Point u, Point v);

} // namespace txs
