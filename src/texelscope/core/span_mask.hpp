#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/image.hpp"

namespace txs {

/// The pixels begin <= x < end of row y.
struct Span {
    int y = 0;
    int begin = 0;
    int end = 0;
    bool operator==(const Span&) const = default;
};

/// A set of pixels as row spans, so that work follows its area and not the image's.
/// Spans are sorted by row and then by column, are never empty, and never touch within a row.
struct SpanMask {
    std::vector<Span> spans;

    /// Sorts and merges spans given in any order.
    static SpanMask fromSpans(std::vector<Span> spans);
    /// The pixels of which any colour channel is not zero.
    static SpanMask fromImage(ImageView image);

    [[nodiscard]] std::uint64_t count() const;
    [[nodiscard]] Rect bounds() const;
    [[nodiscard]] SpanMask clipped(const Rect& area) const;
    [[nodiscard]] SpanMask moved(int dx, int dy) const;
    /// Upside down, in a frame of that height.
    [[nodiscard]] SpanMask flipped(int height) const;
    /// The pixels of a frame that are not in this mask.
    [[nodiscard]] SpanMask complement(Size frame) const;
    bool operator==(const SpanMask&) const = default;
};

SpanMask unite(std::span<const SpanMask> masks);

} // namespace txs
