#pragma once

#include <vector>

#include "core/region.hpp"

/// Outlines that cover exactly a mask's pixels, for formats that hold only polygons.
/// A piece is a set of pixels that are joined by their sides.
namespace txs::io::region_io {

/// For the `center` rule: a part for each piece, along the edges of its pixels. The outer ring
/// comes first, then the holes, and no ring touches itself.
std::vector<Part> traceForCenter(const SpanMask& pixels);

/// For the `opencv` rule: one ring for each piece, through the centres of its border pixels.
/// It reaches each hole and returns along a row of the piece's own pixels.
std::vector<Ring> traceForOpenCv(const SpanMask& pixels);

} // namespace txs::io::region_io
