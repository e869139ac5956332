#pragma once

#include "core/region.hpp"
#include "core/span_mask.hpp"

namespace txs {

/// The region's pixels within `area`, under its own rule. Time follows `area`, not the polygon.
/// Every vertex has passed checkVertex.
SpanMask rasterize(const Region& region, const Rect& area);

} // namespace txs
