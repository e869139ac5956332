#pragma once

#include <span>
#include <vector>

#include "core/region.hpp"

/// Changes to a region's shape that keep its form. A bitmap stays a bitmap, and a tracing of pixels
/// a tracing. A polygon stays a polygon, and the vertices and parts that are not touched stay as
/// they are. Only under `opencv`, where a line with no area has pixels, a polygon that would lose
/// one is traced again.
namespace txs::document {

SpanMask allPixelsOf(const Region& region);
/// Whether it is a bitmap, or exactly the tracing of one, as an object's outline is.
bool followsPixels(const Region& region);
/// Those pixels as a bitmap if the model has one, and else traced for its rule.
std::vector<Part> partsLike(const Region& model, SpanMask pixels);
/// All of its parts as one set of rings, filled even-odd.
std::vector<Ring> outlineOf(const Region& region);

void merge(Region& region, const Region& other);
// These may leave it in pieces, or with no parts. They are false if they take nothing from it.
bool subtract(Region& region, const Region& other);
bool subtract(Region& region, const Ring& cut);
bool keepInside(Region& region, const Region& other);

/// The parts of each piece, the one with most pixels first. Fewer than two if it stays whole.
using Pieces = std::vector<std::vector<Part>>;
/// No pixel is lost. Crumbs, and parts that the path does not cut, go with the nearest piece.
Pieces cutAlong(const Region& region, const Ring& path);
/// What is apart already.
Pieces separated(const Region& region);

} // namespace txs::document
