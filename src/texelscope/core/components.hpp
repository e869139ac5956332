#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/span_mask.hpp"

namespace txs {

/// Whether pixels that meet only at a corner are joined: 4- or 8-connected.
enum class Joined : std::uint8_t { BySides, ByCorners };

/// The connected sets of a mask's pixels, numbered from 0 in the order of their first pixels.
struct Components {
    /// One for each span.
    std::vector<std::uint32_t> labels{};
    std::size_t count = 0;
};

/// Time follows the spans, of which there are under 2^32.
Components connectedComponents(const SpanMask& mask, Joined joined);

/// The pixels of each set that is `wanted`.
std::vector<SpanMask> setsOf(const SpanMask& mask, const Components& sets,
                             const std::vector<bool>& wanted);
/// Those of all the 8-connected sets.
std::vector<SpanMask> connectedSets(const SpanMask& mask);

/// With each 4-connected set of other pixels that it encloses, and that has at most `largest`.
SpanMask withHolesFilled(SpanMask mask, double largest = std::numeric_limits<double>::infinity());

inline bool touchesBorder(const Span& span, Size frame) {
    return span.y == 0 || span.y == frame.height - 1 || span.begin == 0 || span.end == frame.width;
}

} // namespace txs
