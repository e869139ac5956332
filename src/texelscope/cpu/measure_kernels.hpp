#pragma once

#include <span>

#include "core/image.hpp"
#include "core/span_mask.hpp"
#include "core/statistics.hpp"
#include "core/tally.hpp"

namespace txs::cpu {

/// Overwrites `into`, which has one entry for each channel. In an image with packed rows, a span
/// may run on into the rows below.
void measureSpans(ImageView image, std::span<const Span> spans, Detail detail,
                  std::span<ChannelStatistics> into);

/// Likewise, but it adds to the two counts of each channel.
void countSpans(ImageView image, std::span<const Span> spans, std::span<Tally> into);

} // namespace txs::cpu
