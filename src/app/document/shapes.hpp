#pragma once

#include "core/shape.hpp"

namespace txs::document {

double distance(Point a, Point b);

/// The point of the segment from `a` to `b` that is nearest to `to`.
Point nearestOnSegment(Point a, Point b, Point to);

/// The nearest point that is a valid vertex.
Point withinLimits(Point point);

/// The top left and bottom right corners, the other two, then the middles of the sides.
Ring handlesOf(const Shape& shape);
/// With that handle moved. The sides that it moves stop short of the opposite ones.
Shape resized(Shape shape, std::size_t handle, Point to);

/// Visits the points that can be dragged: each ring with its number, or else a shape's handles.
template <typename Visit> void forEachHandleRing(const Part& part, const Visit& visit) {
    if (const std::optional<Shape> shape = shapeOf(part)) {
        visit(0, handlesOf(*shape));
        return;
    }
    for (std::size_t ring = 0; ring < part.rings.size(); ++ring) {
        visit(ring, part.rings[ring]);
    }
}

/// An ellipse is drawn again, since its ring depends on the rule.
void setRule(Region& region, FillRule rule);

/// By the outline, whatever the fill rule.
bool contains(const Part& part, Point point);
bool contains(const Region& region, Point point);

/// A bitmap moves by whole pixels.
void translate(Region& region, Point by);

/// The pixels of a frame that one fill rule gives the region and another does not.
SpanMask ruleDisagreement(Region region, Size frame);

} // namespace txs::document
