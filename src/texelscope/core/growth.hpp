#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/span_mask.hpp"

namespace txs {

enum class Growth : std::uint8_t { WithOwn, AddedAlone };

/// Gives each mask the pixels of the frame that are in none, and whose nearest mask it is, up to
/// `distance` away. A tie goes to the earlier. The masks lie in the frame, and may overlap. Time
/// follows their runs and the pixels that are added.
std::vector<SpanMask> grownMasks(std::span<const SpanMask* const> masks, double distance,
                                 Size frame, Growth growth);

} // namespace txs
