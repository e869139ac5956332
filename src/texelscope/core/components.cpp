#include "core/components.hpp"

#include <algorithm>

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

SpanMask withHolesFilled(const SpanMask& mask, Size frame) {
    const SpanMask others = mask.complement(frame);
    const Components parts = connectedComponents(others, Joined::BySides);
    std::vector<bool> open(parts.count);
    for (std::size_t at = 0; at < others.spans.size(); ++at) {
        if (touchesBorder(others.spans[at], frame)) {
            open[parts.labels[at]] = true;
        }
    }
    SpanMask outside;
    for (std::size_t at = 0; at < others.spans.size(); ++at) {
        if (open[parts.labels[at]]) {
            outside.spans.push_back(others.spans[at]);
        }
    }
    return outside.complement(frame);
}

} // namespace txs
