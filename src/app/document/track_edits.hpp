#pragma once

#include "core/region.hpp"

namespace txs::document {

/// `tracked`, with what an edit has made of it on one frame. `edited` began as its onFrame. A part
/// that was reshaped gets a key there, as in CVAT. Parts that were added, cut up or deleted are so
/// on that frame alone.
Region withFrameEdited(const Region& tracked, Region edited);

/// The frames on which any of its parts has a key, in rising order.
std::vector<std::size_t> keyframesOf(const Region& region);
/// It is the same on every frame as before, and has a key on this one. A region that served every
/// frame gets one on the first too, and one that is not there yet now starts here.
Region withKeyframe(Region region, std::size_t frame);
/// Without its last key, it serves every frame again.
Region withoutKeyframe(Region region, std::size_t frame);

/// Replaces all that is on that frame with `now`, which keeps to it.
void replaceFrame(std::vector<Region>& all, std::size_t frame, std::vector<Region> now);

} // namespace txs::document
