#pragma once

#include <vector>

#include "core/region.hpp"

// Outlines that cover exactly a mask's pixels. Time follows its spans, of which there are under
// 2^31. A piece is a set of pixels that are joined by their sides.

namespace txs {

/// For the `center` rule: a part for each piece, along the edges of its pixels. The outer ring
/// comes first, then the holes, and no ring touches itself.
std::vector<Part> traceForCenter(const SpanMask& pixels);

/// For the `opencv` rule: one ring for each piece, through the centres of its border pixels.
/// It reaches each hole and returns along a row of the piece's own pixels.
std::vector<Ring> traceForOpenCv(const SpanMask& pixels);

/// Some of its vertices, by Douglas and Peucker's method: none that is dropped is further than
/// `tolerance` from the edge that replaces it. However small, it keeps an area.
Ring simplified(const Ring& ring, double tolerance);
/// Likewise each ring. A bitmap stays as it is.
std::vector<Part> simplified(std::vector<Part> parts, double tolerance);

} // namespace txs
