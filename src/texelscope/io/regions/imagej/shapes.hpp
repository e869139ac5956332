#pragma once

#include <cstddef>

#include "core/region.hpp"

/// ImageJ's curves as rings that cover the same pixels under the `center` rule.
namespace txs::io::region_io::imagej {

Ring roundedRing(const Rect& box, int cornerDiameter);

/// Adds a Bezier curve of 3 or 4 control points, but for its first, as short chords.
void appendCurve(Ring& ring, const Ring& controls);

/// How many vertices splineRing gives.
std::size_t splineVertices(const Ring& knots, bool closed = true);
/// The cubic spline through the knots. One that is not closed is a line, whose ends do not bend.
Ring splineRing(const Ring& knots, bool closed = true);

/// ImageJ fills in floating point, where the `center` rule rounds each vertex. Where that would put
/// a pixel's centre on the other side of an edge, this pins the edge with a vertex on each row.
/// It stops when it has examined `rowsLeft` rows, which bounds the time that a file can take.
void pinEdges(Part& part, std::size_t& rowsLeft);
inline constexpr std::size_t mostPinnedRows = 1 << 24;

} // namespace txs::io::region_io::imagej
