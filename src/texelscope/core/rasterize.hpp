#pragma once

#include "core/region.hpp"
#include "core/span_mask.hpp"

namespace txs {

/// The region's pixels within `area`, under its own rule. Time follows `area`, not the polygon.
/// Every vertex has passed checkVertex.
SpanMask rasterize(const Region& region, const Rect& area);

struct PixelExtent {
    std::uint64_t count = 0;
    Rect bounds{};
};

/// The count and bounds of those pixels, in little memory however large the region is.
PixelExtent extentOf(const Region& region, const Rect& area);

} // namespace txs
