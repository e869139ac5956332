#pragma once

#include <vector>

#include "core/region.hpp"

/// For formats that hold one polygon, inside the image, where a region has more.
namespace txs::io::region_io {

/// One ring with all their vertices. It goes out to each and back along one line, between vertices
/// that are near, so that even-odd it has the area of them all.
Ring joinedRings(std::vector<Ring> rings);

} // namespace txs::io::region_io
