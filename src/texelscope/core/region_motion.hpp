#pragma once

#include "core/metadata.hpp"
#include "core/region.hpp"
#include "core/transform.hpp"

// What follows a step that moves pixels.

namespace txs {

/// Each pixel of the frame takes the old one under its centre. Time follows the outline, unless
/// that crosses a perspective's horizon.
SpanMask moved(const SpanMask& pixels, const Transform& movement, Size frame);
/// The region on the result's frame, as a file of labels should have it: its vertices move, and a
/// rectangle or ellipse that stays upright stays one. A polygon that would cross the horizon, or
/// pass the limit on coordinates, becomes a bitmap. It is cut off at what is `shown`.
Region movedShapes(Region region, const Movement& movement, Size frame);
/// Likewise to be measured. Under whole shifts, flips and quarter turns it keeps exactly its
/// pixels, as a bitmap.
Region moved(const Region& region, const Movement& movement, Size frame);
Mark moved(Mark mark, const Transform& movement);
/// A size with no unit stays in pixels. Under a perspective no one size holds, so it has no unit.
PixelSize moved(const PixelSize& size, const Transform& movement);
/// Its pixel size and its georeference.
Metadata moved(Metadata metadata, const Transform& movement);

} // namespace txs
