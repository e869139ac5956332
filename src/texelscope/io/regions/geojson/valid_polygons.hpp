#pragma once

#include <vector>

#include "core/region.hpp"

namespace txs::io::region_io {

/// Whether the parts are a valid MultiPolygon by the OGC's Simple Features, which GeoJSON follows
/// and QuPath insists on: no edges cross, a part's later rings are holes in its first, and parts do
/// not overlap. It errs towards no, as for rings that touch, or that would take too long to check.
bool areValidPolygons(const std::vector<Part>& parts);

} // namespace txs::io::region_io
