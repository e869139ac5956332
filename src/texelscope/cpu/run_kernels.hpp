#pragma once

#include <array>
#include <vector>

#include "core/span_mask.hpp"
#include "device/runs.hpp"

namespace txs::cpu {

/// The runs of an image of one channel whose samples are in either range. Returns their number,
/// and adds them to `spans` unless that is null.
std::size_t scanRuns(ImageView image, const std::array<device::BitRange, 2>& ranges,
                     std::vector<Span>* spans);

} // namespace txs::cpu
