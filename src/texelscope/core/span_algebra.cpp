#include "core/span_algebra.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs {
namespace {

constexpr auto isReadEarlier = [](const Span& one, const Span& other) {
    return one.y != other.y ? one.y < other.y : one.begin < other.begin;
};

/// Where a mask's spans begin and end, as numbers that rise in the order of reading.
class Boundaries {
public:
    static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();
    static constexpr std::int64_t perRow = std::int64_t{1} << 32;

    Boundaries(const SpanMask& mask, int rowsDown) : spans_(mask.spans), rowsDown_(rowsDown) {
        find();
    }
    [[nodiscard]] std::int64_t next() const { return next_; }
    void pass() {
        ++passed_;
        find();
    }

    static Span between(std::int64_t begin, std::int64_t end) {
        const std::int64_t y = (begin + perRow / 2) >> 32;
        return {static_cast<int>(y), static_cast<int>(begin - y * perRow),
                static_cast<int>(end - y * perRow)};
    }

private:
    void find() {
        if (passed_ < 2 * spans_.size()) {
            const Span& span = spans_[passed_ / 2];
            next_ = (span.y + rowsDown_) * perRow + (passed_ % 2 == 0 ? span.begin : span.end);
        } else {
            next_ = none;
        }
    }

    std::span<const Span> spans_;
    int rowsDown_;
    std::size_t passed_ = 0;
    std::int64_t next_ = none;
};

/// Each boundary of either is one of the result, unless both have it.
SpanMask eitherAlone(Boundaries a, Boundaries b, std::size_t mostSpans) {
    SpanMask result;
    result.spans.reserve(mostSpans);
    std::int64_t begin = Boundaries::none;
    while (a.next() != Boundaries::none || b.next() != Boundaries::none) {
        if (a.next() == b.next()) {
            a.pass();
            b.pass();
            continue;
        }
        const std::int64_t at = std::min(a.next(), b.next());
        a.next() < b.next() ? a.pass() : b.pass();
        if (begin == Boundaries::none) {
            begin = at;
        } else {
            result.spans.push_back(Boundaries::between(std::exchange(begin, Boundaries::none), at));
        }
    }
    return result;
}

} // namespace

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

SpanMask unite(const SpanMask& a, const SpanMask& b) {
    std::vector<Span> spans(a.spans.size() + b.spans.size());
    std::merge(a.spans.begin(), a.spans.end(), b.spans.begin(), b.spans.end(), spans.begin(),
               isReadEarlier);
    return SpanMask::fromSpans(std::move(spans));
}

// Dealing the spans to their rows first leaves only short sorts.
SpanMask unite(std::span<const SpanMask* const> masks) {
    Rect rows;
    std::size_t count = 0;
    for (const SpanMask* mask : masks) {
        if (!mask->spans.empty()) {
            rows =
                enclose(rows, Rect::between(0, mask->spans.front().y, 1, mask->spans.back().y + 1));
            count += mask->spans.size();
        }
    }
    // Masks that lie far apart share rows of the table.
    const auto shift = std::bit_width(static_cast<std::size_t>(rows.height) / (count + 1));
    const auto rowOf = [&](int y) { return static_cast<std::size_t>(y - rows.y) >> shift; };
    std::vector<std::ptrdiff_t> places(rowOf(rows.bottom()) + 2);
    for (const SpanMask* mask : masks) {
        for (const Span& span : mask->spans) {
            ++places[rowOf(span.y) + 1];
        }
    }
    std::partial_sum(places.begin(), places.end(), places.begin());
    std::vector<Span> spans(count);
    for (const SpanMask* mask : masks) {
        for (const Span& span : mask->spans) {
            spans.begin()[places[rowOf(span.y)]++] = span;
        }
    }
    std::ptrdiff_t first = 0;
    for (const std::ptrdiff_t end : places) {
        std::sort(spans.begin() + std::exchange(first, end), spans.begin() + end, isReadEarlier);
    }
    return SpanMask::fromSpans(std::move(spans));
}

SpanMask differing(const SpanMask& a, const SpanMask& b) {
    return eitherAlone({a, 0}, {b, 0}, a.spans.size() + b.spans.size());
}

SpanMask levelEdges(const SpanMask& mask) {
    return eitherAlone({mask, 0}, {mask, 1}, 2 * mask.spans.size());
}

// Down each column, the pixels of the level edges are in turn where a span begins and ends.
SpanMask transposed(const SpanMask& mask, const std::function<void(std::uint64_t)>& admit) {
    const Rect box = mask.bounds();
    const SpanMask edges = levelEdges(mask);
    const auto column = [&](int x) { return static_cast<std::size_t>(x - box.x); };
    // Summed once, these are the boundaries in each column. Summed again, they are its first.
    std::vector<std::int64_t> places(column(box.right()) + 2);
    for (const Span& edge : edges.spans) {
        ++places[column(edge.begin) + 1];
        --places[column(edge.end) + 1];
    }
    std::partial_sum(places.begin(), places.end(), places.begin());
    std::partial_sum(places.begin(), places.end(), places.begin());
    const auto count = static_cast<std::size_t>(places.back() / 2);
    if (admit) {
        admit(count);
    }
    checkRunCount(count);
    SpanMask result{std::vector<Span>(count)};
    for (const Span& edge : edges.spans) {
        for (int x = edge.begin; x < edge.end; ++x) {
            Span& span = result.spans[static_cast<std::size_t>(places[column(x)]++) / 2];
            span = {x, span.end, edge.y};
        }
    }
    return result;
}

void checkRunCount(std::uint64_t count) {
    if (count > mostRuns) {
        throw Error(fmt::format("the masks have over the limit of {} million runs of pixels, as "
                                "noise would; check the level, or take fewer masks at a time",
                                mostRuns / 1'000'000));
    }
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
