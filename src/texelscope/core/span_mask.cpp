#include "core/span_mask.hpp"

#include <algorithm>
#include <limits>

namespace txs {
namespace {

bool startsBefore(const Span& a, const Span& b) {
    return a.y != b.y ? a.y < b.y : a.begin < b.begin;
}

template <typename Sample> void appendRow(ImageView image, int y, std::vector<Span>& spans) {
    const Sample* row = image.row<Sample>(y);
    const int width = image.format.width;
    const int colors = image.format.colorChannels();
    const auto inside = [&](int x) {
        const Sample* pixel = row + std::ptrdiff_t{x} * image.format.channels;
        bool any = pixel[0] != 0;
        for (int channel = 1; channel < colors; ++channel) {
            any = any || pixel[channel] != 0;
        }
        return any;
    };
    for (int x = 0; x < width; ++x) {
        const int begin = x;
        while (x < width && inside(x)) {
            ++x;
        }
        if (x > begin) {
            spans.push_back({y, begin, x});
        }
    }
}

} // namespace

SpanMask SpanMask::fromSpans(std::vector<Span> spans) {
    std::erase_if(spans, [](const Span& span) { return span.end <= span.begin; });
    if (!std::is_sorted(spans.begin(), spans.end(), startsBefore)) {
        // A merge sort, since the input is mostly a few sorted runs.
        std::stable_sort(spans.begin(), spans.end(), startsBefore);
    }
    std::size_t kept = 0;
    for (const Span& span : spans) {
        if (kept > 0 && spans[kept - 1].y == span.y && span.begin <= spans[kept - 1].end) {
            spans[kept - 1].end = std::max(spans[kept - 1].end, span.end);
        } else {
            spans[kept++] = span;
        }
    }
    spans.resize(kept);
    return {std::move(spans)};
}

SpanMask SpanMask::fromImage(ImageView image) {
    SpanMask mask;
    withAnySampleType(image.format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < image.format.height; ++y) {
            appendRow<Sample>(image, y, mask.spans);
        }
    });
    return mask;
}

std::uint64_t SpanMask::count() const {
    std::uint64_t total = 0;
    for (const Span& span : spans) {
        total += static_cast<std::uint64_t>(span.end - span.begin);
    }
    return total;
}

Rect SpanMask::bounds() const {
    if (spans.empty()) {
        return {};
    }
    int left = std::numeric_limits<int>::max();
    int right = std::numeric_limits<int>::min();
    for (const Span& span : spans) {
        left = std::min(left, span.begin);
        right = std::max(right, span.end);
    }
    return Rect::between(left, spans.front().y, right, spans.back().y + 1);
}

SpanMask SpanMask::clipped(const Rect& area) const {
    SpanMask result;
    auto span = std::partition_point(spans.begin(), spans.end(),
                                     [&](const Span& above) { return above.y < area.y; });
    for (; span != spans.end() && span->y < area.bottom(); ++span) {
        const Span part{span->y, std::max(span->begin, area.x), std::min(span->end, area.right())};
        if (part.begin < part.end) {
            result.spans.push_back(part);
        }
    }
    return result;
}

SpanMask SpanMask::moved(int dx, int dy) const {
    SpanMask result = *this;
    for (Span& span : result.spans) {
        span = {span.y + dy, span.begin + dx, span.end + dx};
    }
    return result;
}

SpanMask SpanMask::flipped(int height) const {
    std::vector<Span> result = spans;
    for (Span& span : result) {
        span.y = height - 1 - span.y;
    }
    return fromSpans(std::move(result));
}

SpanMask SpanMask::complement(Size frame) const {
    const SpanMask inside = clipped(Rect::of(frame));
    SpanMask result;
    const auto add = [&](int y, int begin, int end) {
        if (begin < end) {
            result.spans.push_back({y, begin, end});
        }
    };
    auto span = inside.spans.begin();
    for (int y = 0; y < frame.height; ++y) {
        int x = 0;
        for (; span != inside.spans.end() && span->y == y; ++span) {
            add(y, x, span->begin);
            x = span->end;
        }
        add(y, x, frame.width);
    }
    return result;
}

SpanMask unite(std::span<const SpanMask> masks) {
    std::vector<Span> spans;
    for (const SpanMask& mask : masks) {
        spans.insert(spans.end(), mask.spans.begin(), mask.spans.end());
    }
    return SpanMask::fromSpans(std::move(spans));
}

} // namespace txs
