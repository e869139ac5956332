#pragma once

#include <vector>

#include "core/region.hpp"

/// For formats that hold one polygon, inside the image, where a region has more.
namespace txs::io::region_io {

/// One ring with all their vertices. It goes out to each and back along one line, between vertices
/// that are near, so that even-odd it has the area of them all.
Ring joinedRings(std::vector<Ring> rings);

/// Cut off at the image's sides. The vertices inside stay as they are.
Ring clippedRing(Ring ring, Size size);

} // namespace txs::io::region_io
