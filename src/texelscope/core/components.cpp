#include "core/components.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace txs {

Components connectedComponents(const SpanMask& mask, Joined joined) {
    const std::vector<Span>& spans = mask.spans;
    const int slack = joined == Joined::ByCorners ? 1 : 0;
    // A forest in which no span's parent comes after it, so each root is its set's first span.
    std::vector<std::uint32_t> parents(spans.size());
    const auto rootOf = [&](std::uint32_t at) {
        while (parents[at] != at) {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        return at;
    };
    std::uint32_t above = 0;
    for (std::uint32_t at = 0; at < spans.size(); ++at) {
        const Span& span = spans[at];
        while (spans[above].y < span.y - 1 ||
               (spans[above].y < span.y && spans[above].end <= span.begin - slack)) {
            ++above;
        }
        std::uint32_t root = parents[at] = at;
        for (std::uint32_t other = above;
             spans[other].y < span.y && spans[other].begin - slack < span.end; ++other) {
            const std::uint32_t otherRoot = rootOf(other);
            parents[std::max(root, otherRoot)] = std::min(root, otherRoot);
            root = std::min(root, otherRoot);
        }
    }
    std::uint32_t count = 0;
    for (std::uint32_t at = 0; at < parents.size(); ++at) {
        parents[at] = parents[at] == at ? count++ : parents[parents[at]];
    }
    return {std::move(parents), count};
}

std::vector<SpanMask> setsOf(const SpanMask& mask, const Components& sets,
                             const std::vector<bool>& wanted) {
    std::vector<std::uint32_t> sizes(sets.count);
    for (const std::uint32_t label : sets.labels) {
        ++sizes[label];
    }
    std::vector<SpanMask> each(static_cast<std::size_t>(std::ranges::count(wanted, true)));
    std::vector<SpanMask*> homes(sets.count);
    for (std::size_t set = 0, next = 0; set < sets.count; ++set) {
        if (wanted[set]) {
            homes[set] = &each[next++];
            homes[set]->spans.reserve(sizes[set]);
        }
    }
    for (std::size_t at = 0; at < mask.spans.size(); ++at) {
        if (SpanMask* home = homes[sets.labels[at]]) {
            home->spans.push_back(mask.spans[at]);
        }
    }
    return each;
}

std::vector<SpanMask> connectedSets(const SpanMask& mask) {
    const Components sets = connectedComponents(mask, Joined::ByCorners);
    return setsOf(mask, sets, std::vector<bool>(sets.count, true));
}

// Only the pixels between two spans of a row can be in a hole. Those before its first span, and
// after its last, reach the border.
SpanMask withHolesFilled(SpanMask mask, double largest) {
    std::vector<Span>& spans = mask.spans;
    SpanMask between;
    std::vector<Span> hulls;
    for (const Span& span : spans) {
        if (hulls.empty() || hulls.back().y != span.y) {
            hulls.push_back(span);
        } else {
            between.spans.reserve(spans.size());
            between.spans.push_back(
                {span.y, std::exchange(hulls.back().end, span.end), span.begin});
        }
    }
    if (between.spans.empty()) {
        return mask;
    }
    const Components parts = connectedComponents(between, Joined::BySides);
    constexpr double open = std::numeric_limits<double>::quiet_NaN();
    std::vector<double> areas(parts.count);
    std::size_t row = 0;
    for (std::size_t at = 0; at < between.spans.size(); ++at) {
        const Span& gap = between.spans[at];
        while (hulls[row].y < gap.y) {
            ++row;
        }
        const auto isCoveredBy = [&](const Span& hull) {
            return std::abs(hull.y - gap.y) == 1 && hull.begin <= gap.begin && gap.end <= hull.end;
        };
        const bool covered = row > 0 && row + 1 < hulls.size() && isCoveredBy(hulls[row - 1]) &&
                             isCoveredBy(hulls[row + 1]);
        areas[parts.labels[at]] += covered ? gap.end - gap.begin : open;
    }
    std::size_t kept = 0;
    auto label = parts.labels.begin();
    for (const Span& span : spans) {
        if (kept > 0 && spans[kept - 1].y == span.y && areas[*label++] <= largest) {
            spans[kept - 1].end = span.end;
        } else {
            spans[kept++] = span;
        }
    }
    spans.resize(kept);
    return mask;
}

} // namespace txs
