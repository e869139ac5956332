#pragma once

#include <functional>

#include "core/span_mask.hpp"
#include "core/tiling.hpp"

namespace txs::finders {

/// Follows the 8-connected set that holds `start` from tile to tile, and looks at no others.
/// `maskOf` gives a tile's pixels. `goesOn` is given each new part of the set, just after that call
/// for its tile. The answer is whether it took them all.
bool followSet(const Tiling& tiling, const Span& start,
               const std::function<SpanMask(const Rect& tile)>& maskOf,
               const std::function<bool(SpanMask part)>& goesOn);

/// Whether a span has a neighbour in another tile.
inline bool touchesSeam(const Span& span, const Rect& tile, Size frame) {
    return (span.y == tile.y && tile.y > 0) || (span.begin == tile.x && tile.x > 0) ||
           (span.y == tile.bottom() - 1 && tile.bottom() < frame.height) ||
           (span.end == tile.right() && tile.right() < frame.width);
}

} // namespace txs::finders
