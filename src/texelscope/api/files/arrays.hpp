#pragma once

#include "../backend.hpp"
#include "engine/summary/summary.hpp"

namespace txs::api {

/// Of whole frames, or of those regions.
engine::Summary poolFrames(Backend& backend, const texelscope::View& image,
                           const texelscope::RegionSet* regions, bool histogram);

} // namespace txs::api
