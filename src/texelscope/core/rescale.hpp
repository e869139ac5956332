#pragma once

#include "core/region.hpp"

namespace txs {

/// From an image of one size to an image of another. Throws Error if that passes a limit.
void rescale(Region& region, Size from, Size to);

} // namespace txs
