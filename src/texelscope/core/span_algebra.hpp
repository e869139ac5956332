#pragma once

#include <cstdint>
#include <functional>

#include "core/span_mask.hpp"

namespace txs {

/// Time follows the rows of `mask`, however many `other` has.
SpanMask without(const SpanMask& mask, const SpanMask& other);
SpanMask overlap(const SpanMask& mask, const SpanMask& other);
SpanMask unite(const SpanMask& a, const SpanMask& b);
SpanMask unite(std::span<const SpanMask* const> masks);
/// The pixels that are in one and not both.
SpanMask differing(const SpanMask& a, const SpanMask& b);
/// The pixels that differ from the one above them: the level edges of the outline are their tops.
SpanMask levelEdges(const SpanMask& mask);
/// With x for y. Time follows the outline, not the area. `admit` is told the number of the result's
/// spans before they are made, and may throw.
SpanMask transposed(const SpanMask& mask, const std::function<void(std::uint64_t)>& admit = {});
/// The pixels of the frame that are at most `reach` from the mask along each axis.
SpanMask widened(const SpanMask& mask, int reach, Size frame);

/// The most spans that one call makes of masks.
inline constexpr std::uint64_t mostRuns = 100'000'000;
/// Throws Error, naming that limit.
void checkRunCount(std::uint64_t count);

} // namespace txs
