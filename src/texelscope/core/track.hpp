#pragma once

#include <cstddef>
#include <optional>

#include "core/region.hpp"

/// Shapes between their keys, as CVAT draws them. Boxes and ellipses move and turn evenly. The
/// vertices of polygons and lines are paired by how far along the outline they lie. A bitmap, or
/// several points, stay until the next key, and the last key lasts for ever.
namespace txs {

/// Nothing before its first key, or while it is outside.
std::optional<Part> partOn(const ShapeTrack& track, std::size_t frame, FillRule rule);

/// As it is on that frame, if it is there. What kept to some frames then keeps to that one.
std::optional<Region> onFrame(const Region& region, std::size_t frame);
std::optional<Mark> onFrame(const Mark& mark, std::size_t frame);

/// The first and last frames that a scope names. It is not every frame.
std::pair<std::size_t, std::size_t> namedFrames(const FrameScope& scope);

} // namespace txs
