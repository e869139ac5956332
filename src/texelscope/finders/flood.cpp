#include "finders/flood.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "core/components.hpp"

namespace txs::finders {
namespace {

struct FloodedTile {
    /// Where the set may enter it. It waits for its turn while there are any.
    std::vector<Span> seeds{};
    /// For each of its own sets.
    std::vector<bool> taken{};

    /// The sets under the seeds that have not been taken before.
    SpanMask enter(const SpanMask& mask) {
        const Components sets = connectedComponents(mask, Joined::ByCorners);
        taken.resize(sets.count);
        const std::vector<bool> before = taken;
        for (const Span& seed : std::exchange(seeds, {})) {
            auto span = std::ranges::partition_point(mask.spans, [&](const Span& earlier) {
                return earlier.y != seed.y ? earlier.y < seed.y : earlier.end <= seed.begin;
            });
            for (; span != mask.spans.end() && span->y == seed.y && span->begin < seed.end;
                 ++span) {
                taken[sets.labels[static_cast<std::size_t>(span - mask.spans.begin())]] = true;
            }
        }
        SpanMask entered;
        for (std::size_t at = 0; at < mask.spans.size(); ++at) {
            if (taken[sets.labels[at]] != before[sets.labels[at]]) {
                entered.spans.push_back(mask.spans[at]);
            }
        }
        return entered;
    }
};

} // namespace

bool followSet(const Tiling& tiling, const Span& start,
               const std::function<SpanMask(const Rect& tile)>& maskOf,
               const std::function<bool(SpanMask part)>& goesOn) {
    std::map<std::size_t, FloodedTile> tiles;
    std::deque<std::size_t> waiting;
    const auto seed = [&](const Span& span, std::size_t from) {
        for (const std::size_t tile : tiling.over({span.begin, span.y, span.end - span.begin, 1})) {
            if (tile != from) {
                std::vector<Span>& seeds = tiles[tile].seeds;
                if (seeds.empty()) {
                    waiting.push_back(tile);
                }
                seeds.push_back(span);
            }
        }
    };
    seed(start, tiling.count());
    for (; !waiting.empty(); waiting.pop_front()) {
        const std::size_t tile = waiting.front();
        const Rect area = tiling.at(tile);
        SpanMask part = tiles[tile].enter(maskOf(area));
        for (const Span& span : part.spans) {
            if (touchesSeam(span, area, tiling.frame())) {
                for (const int y : {span.y - 1, span.y, span.y + 1}) {
                    seed({y, span.begin - 1, span.end + 1}, tile);
                }
            }
        }
        if (!part.spans.empty() && !goesOn(std::move(part))) {
            return false;
        }
    }
    return true;
}

} // namespace txs::finders
