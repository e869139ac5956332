#pragma once

#include "core/region.hpp"

namespace txs::document {

/// `tracked`, with what an edit has made of it on one frame. `edited` began as its onFrame. A part
/// that was reshaped gets a key there, as in CVAT. Parts that were added, cut up or deleted are so
/// on that frame alone.
Region withFrameEdited(const Region& tracked, Region edited);

/// Replaces all that is on that frame with `now`, which keeps to it.
void replaceFrame(std::vector<Region>& all, std::size_t frame, std::vector<Region> now);

} // namespace txs::document
