#include "core/span_algebra.hpp"

#include <algorithm>
#include <array>

namespace txs {

SpanMask without(const SpanMask& mask, const SpanMask& other) {
    SpanMask result;
    auto gap = other.spans.begin();
    for (Span rest : mask.spans) {
        gap = std::partition_point(gap, other.spans.end(), [&](const Span& earlier) {
            return earlier.y != rest.y ? earlier.y < rest.y : earlier.end <= rest.begin;
        });
        for (auto cut = gap; cut != other.spans.end() && cut->y == rest.y && cut->begin < rest.end;
             ++cut) {
            if (rest.begin < cut->begin) {
                result.spans.push_back({rest.y, rest.begin, cut->begin});
            }
            rest.begin = cut->end;
        }
        if (rest.begin < rest.end) {
            result.spans.push_back(rest);
        }
    }
    return result;
}

SpanMask overlap(const SpanMask& mask, const SpanMask& other) {
    return without(mask, without(mask, other));
}

SpanMask widened(const SpanMask& mask, int reach, Size frame) {
    std::vector<Span> spans = mask.spans;
    for (Span& span : spans) {
        span.begin -= std::min(reach, span.begin);
        span.end += std::min(reach, frame.width - span.end);
    }
    SpanMask result = SpanMask::fromSpans(std::move(spans));
    // Each round about doubles the rows that have been reached.
    for (int done = 0; done < std::min(reach, frame.height);) {
        const int step = std::min(done + 1, reach - done);
        result = unite(std::array{result.moved(0, -step), result, result.moved(0, step)})
                     .clipped(Rect::of(frame));
        done += step;
    }
    return result;
}

} // namespace txs
