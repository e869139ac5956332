#pragma once

#include "core/region.hpp"

namespace txs {

/// From an image of one size to an image of another. Throws Error if that passes a limit.
void rescale(Region& region, Size from, Size to);
void rescale(Mark& mark, Size from, Size to);

/// A turned box that is stretched one way is no box, so it becomes a polygon on each frame.
ShapeTrack withoutTurns(const ShapeTrack& track, FillRule rule);

} // namespace txs
