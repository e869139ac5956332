#include "core/owned_runs.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <queue>

namespace txs {
namespace {

void appendEarliestOwners(std::span<const OwnedRun> runs, std::vector<OwnedRun>& into) {
    const auto later = [](const OwnedRun& a, const OwnedRun& b) { return a.owner > b.owner; };
    std::priority_queue<OwnedRun, std::vector<OwnedRun>, decltype(later)> open;
    int x = 0;
    for (auto next = runs.begin(); next != runs.end() || !open.empty();) {
        x = open.empty() ? next->begin : x;
        for (; next != runs.end() && next->begin == x; ++next) {
            open.push(*next);
        }
        const int end = std::min(open.top().end, next != runs.end() ? next->begin : open.top().end);
        into.push_back({x, end, open.top().owner});
        for (x = end; !open.empty() && open.top().end <= x;) {
            open.pop();
        }
    }
}

} // namespace

OwnedRuns::OwnedRuns(std::span<const SpanMask* const> masks) {
    // Taken from the left, small masks leave each row nearly in order.
    std::vector<std::pair<int, std::uint32_t>> order;
    int top = std::numeric_limits<int>::max();
    int last = std::numeric_limits<int>::min();
    for (std::uint32_t owner = 0; owner < masks.size(); ++owner) {
        if (const std::vector<Span>& spans = masks[owner]->spans; !spans.empty()) {
            top = std::min(top, spans.front().y);
            last = std::max(last, spans.back().y);
            order.emplace_back(spans.front().begin, owner);
        }
    }
    if (order.empty()) {
        return;
    }
    std::ranges::sort(order);
    top_ = top;
    starts_.resize(static_cast<std::size_t>(last - top) + 2);
    for (const SpanMask* mask : masks) {
        for (const Span& span : mask->spans) {
            ++starts_[static_cast<std::size_t>(span.y - top) + 1];
        }
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    runs_.resize(starts_.back());
    std::vector<std::size_t> next = starts_;
    for (const auto& [left, owner] : order) {
        for (const Span& span : masks[owner]->spans) {
            runs_[next[static_cast<std::size_t>(span.y - top)]++] = {span.begin, span.end, owner};
        }
    }
    for (std::size_t at = 0; at + 1 < starts_.size(); ++at) {
        const std::span<OwnedRun> runs(runs_.data() + starts_[at], starts_[at + 1] - starts_[at]);
        if (!std::ranges::is_sorted(runs, {}, &OwnedRun::begin)) {
            std::ranges::sort(runs, {}, &OwnedRun::begin);
        }
    }
}

OwnedRuns OwnedRuns::withoutOverlaps() && {
    const auto overlaps = [](std::span<const OwnedRun> runs) {
        return std::ranges::adjacent_find(runs, [](const OwnedRun& a, const OwnedRun& b) {
                   return a.end > b.begin;
               }) != runs.end();
    };
    int y = top();
    while (y < bottom() && !overlaps(row(y))) {
        ++y;
    }
    if (y < bottom()) {
        std::vector<std::size_t> starts{0};
        std::vector<OwnedRun> runs;
        for (y = top(); y < bottom(); ++y) {
            appendEarliestOwners(row(y), runs);
            starts.push_back(runs.size());
        }
        starts_ = std::move(starts);
        runs_ = std::move(runs);
    }
    return std::move(*this);
}

} // namespace txs
