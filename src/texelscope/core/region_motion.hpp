#pragma once

#include "core/metadata.hpp"
#include "core/region.hpp"
#include "core/transform.hpp"

// What follows a step that moves pixels.

namespace txs {

/// The region on the result's frame. Under a shift by whole pixels it keeps exactly its pixels.
Region moved(const Region& region, const Transform& movement, Size frame);
Mark moved(Mark mark, const Transform& movement);
/// A size with no unit stays in pixels. Under a perspective no one size holds, so it has no unit.
PixelSize moved(const PixelSize& size, const Transform& movement);
/// Its pixel size and its georeference.
Metadata moved(Metadata metadata, const Transform& movement);

} // namespace txs
