#pragma once

#include "core/span_mask.hpp"

namespace txs {

/// Time follows the rows of `mask`, however many `other` has.
SpanMask without(const SpanMask& mask, const SpanMask& other);
SpanMask overlap(const SpanMask& mask, const SpanMask& other);
/// The pixels of the frame that are at most `reach` from the mask along each axis.
SpanMask widened(const SpanMask& mask, int reach, Size frame);

} // namespace txs
