#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/span_mask.hpp"
#include "core/statistics.hpp"

namespace txs::device {

/// What lies under each value but 0 that occurs in an image of labels.
struct LabelTotals {
    /// In rising order.
    std::vector<std::int64_t> labels{};
    /// The channels of each label in turn.
    Statistics totals{};
};

/// The pixels of each of those values, in one channel of integers. Throws Error from 2^63.
std::map<std::int64_t, SpanMask> spansByLabel(ImageView labels);

} // namespace txs::device
