#pragma once

#include "device/runs.hpp"
#include "strided.hpp"

namespace txs::api {

/// For a caller's masks or logits. A size of 0 is their own. Throws Error unless all suit.
device::RunQuery queryForMasks(const Strided& masks, double level, int width, int height);

} // namespace txs::api
