#pragma once

#include "core/region.hpp"

namespace txs::document {

double distance(Point a, Point b);

/// The point of the segment from `a` to `b` that is nearest to `to`.
Point nearestOnSegment(Point a, Point b, Point to);

/// The nearest point that is a valid vertex.
Point withinLimits(Point point);

/// Fits the rectangle, and strays from the true curve by about a tenth of a pixel.
Ring ellipseRing(Point corner, Point opposite);

/// By the outline, whatever the fill rule.
bool contains(const Part& part, Point point);
bool contains(const Region& region, Point point);

/// A bitmap moves by whole pixels.
void translate(Region& region, Point by);

/// Takes the ring out of every part that holds one of its vertices. False if there is none.
bool cutHole(Region& region, const Ring& hole);

/// The pixels of a frame that one fill rule gives the region and the other does not.
SpanMask ruleDisagreement(Region region, Size frame);

} // namespace txs::document
