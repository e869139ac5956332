#pragma once

#include <span>

#include "core/image.hpp"
#include "core/span_mask.hpp"
#include "core/statistics.hpp"

namespace txs::cpu {

/// Overwrites `into`, which has one entry for each channel. In an image with packed rows, a span
/// may run on into the rows below.
void measureSpans(ImageView image, std::span<const Span> spans, Detail detail,
                  std::span<ChannelStatistics> into);

} // namespace txs::cpu
