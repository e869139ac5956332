// Masks are cut into slabs along bands of rows. A slab's columns are tight even where its mask's
// box is not, and the slabs that meet in a band are found by one sweep from left to right.

#include "core/overlaps.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs {
namespace {

constexpr int bandShift = 6;

/// One mask's spans in one band.
struct Slab {
    int band = 0;
    int left = 0;
    int right = 0;
    std::uint32_t mask = 0;
    const Span* spans = nullptr;
    std::uint32_t count = 0;
    /// One span in each row, with no row missed.
    bool plain = true;
};

/// In order of band, and then of their left sides.
std::vector<Slab> slabsOf(std::span<const SpanMask* const> masks,
                          std::vector<std::uint64_t>& areas) {
    std::vector<Slab> slabs;
    for (std::uint32_t mask = 0; mask < masks.size(); ++mask) {
        std::uint64_t area = 0;
        const Span* const end = masks[mask]->spans.data() + masks[mask]->spans.size();
        for (const Span* span = masks[mask]->spans.data(); span != end;) {
            Slab slab{span->y >> bandShift, span->begin, span->end, mask, span};
            int missed = 0;
            for (int row = span->y; span != end && span->y >> bandShift == slab.band; ++span) {
                slab.left = std::min(slab.left, span->begin);
                slab.right = std::max(slab.right, span->end);
                missed |= span->y - row++;
                area += static_cast<std::uint64_t>(span->end - span->begin);
            }
            slab.count = static_cast<std::uint32_t>(span - slab.spans);
            slab.plain = missed == 0;
            slabs.push_back(slab);
        }
        areas.push_back(area);
    }
    std::sort(slabs.begin(), slabs.end(), [](const Slab& a, const Slab& b) {
        return std::tie(a.band, a.left) < std::tie(b.band, b.left);
    });
    return slabs;
}

int sharedColumns(const Span& a, const Span& b) {
    return std::max(std::min(a.end, b.end) - std::max(a.begin, b.begin), 0);
}

std::uint64_t sharedPixels(const Slab& first, const Slab& second) {
    const Span* a = first.spans;
    const Span* b = second.spans;
    const Span* const endOfA = a + first.count;
    const Span* const endOfB = b + second.count;
    const int top = std::max(a->y, b->y);
    const int bottom = std::min(endOfA[-1].y, endOfB[-1].y) + 1;
    std::int64_t shared = 0;
    if (top >= bottom) {
        return 0;
    }
    if (first.plain && second.plain) {
        a += top - a->y;
        b += top - b->y;
        for (int row = 0; row < bottom - top; ++row) {
            shared += sharedColumns(a[row], b[row]);
        }
        return static_cast<std::uint64_t>(shared);
    }
    const auto endOf = [](const Span* span) {
        return span->y * (std::int64_t{1} << 32) + span->end;
    };
    while (a != endOfA && b != endOfB) {
        shared += a->y == b->y ? sharedColumns(*a, *b) : 0;
        const bool passA = endOf(a) <= endOf(b);
        a += passA ? 1 : 0;
        b += passA ? 0 : 1;
    }
    return static_cast<std::uint64_t>(shared);
}

bool startsWithin(const Slab& later, const Slab& slab) {
    return later.band == slab.band && later.left < slab.right;
}

/// Calls `visit(slab, others, isFirst)` with each slab, and the other side's that start after it.
template <typename Visit>
void sweep(std::span<const Slab> firsts, std::span<const Slab> seconds, const Visit& visit) {
    while (!firsts.empty() && !seconds.empty()) {
        const bool isFirst =
            std::tie(firsts[0].band, firsts[0].left) <= std::tie(seconds[0].band, seconds[0].left);
        std::span<const Slab>& own = isFirst ? firsts : seconds;
        visit(own[0], isFirst ? seconds : firsts, isFirst);
        own = own.subspan(1);
    }
}

void checkOverlapCount(std::size_t pairs) {
    if (pairs > mostOverlaps) {
        throw Error(fmt::format("over the limit of {} million pairs of regions touch, or nearly; "
                                "drop those of low score, or compare fewer at a time",
                                mostOverlaps / 1'000'000));
    }
}

/// The pairs that meet in one band are all different, and can be counted without being looked at.
void checkEachBand(std::span<const Slab> firsts, std::span<const Slab> seconds) {
    int band = 0;
    std::size_t pairs = 0;
    sweep(firsts, seconds, [&](const Slab& slab, std::span<const Slab> others, bool) {
        pairs = std::exchange(band, slab.band) == slab.band ? pairs : 0;
        // Doubling finds the usual few at once.
        std::size_t reach = 1;
        while (reach <= others.size() && startsWithin(others[reach - 1], slab)) {
            reach *= 2;
        }
        const std::span<const Slab> near = others.first(std::min(reach, others.size()));
        pairs += static_cast<std::size_t>(
            std::partition_point(near.begin(), near.end(),
                                 [&](const Slab& other) { return startsWithin(other, slab); }) -
            near.begin());
        checkOverlapCount(pairs);
    });
}

/// Adds up what the same pair shares in each band.
class PairTotals {
public:
    PairTotals(std::size_t firsts, std::size_t seconds) : firsts_(firsts), seconds_(seconds) {}

    void add(const Slab& first, const Slab& second) {
        if (const std::uint64_t shared = sharedPixels(first, second); shared > 0) {
            pairs_.push_back({first.mask, second.mask, shared});
            if (pairs_.size() >= nextJoin_) {
                join();
            }
        }
    }

    std::vector<Overlap> take() && {
        join();
        return std::move(pairs_);
    }

private:
    /// A counting sort, which keeps the order of equals.
    void sortBy(std::uint32_t Overlap::*key, std::size_t keys) {
        std::vector<std::size_t> places(keys + 1);
        for (const Overlap& pair : pairs_) {
            ++places[pair.*key + 1];
        }
        std::partial_sum(places.begin(), places.end(), places.begin());
        std::vector<Overlap> sorted(pairs_.size());
        for (const Overlap& pair : pairs_) {
            sorted[places[pair.*key]++] = pair;
        }
        pairs_ = std::move(sorted);
    }

    void join() {
        sortBy(&Overlap::second, seconds_);
        sortBy(&Overlap::first, firsts_);
        std::size_t kept = 0;
        for (const Overlap& pair : pairs_) {
            if (kept > 0 && pairs_[kept - 1].first == pair.first &&
                pairs_[kept - 1].second == pair.second) {
                pairs_[kept - 1].shared += pair.shared;
            } else {
                pairs_[kept++] = pair;
            }
        }
        pairs_.resize(kept);
        checkOverlapCount(kept);
        nextJoin_ = std::min(2 * kept, mostOverlaps + mostOverlaps / 4) + usualPairs;
    }

    static constexpr std::size_t usualPairs = 1 << 20;
    std::size_t firsts_;
    std::size_t seconds_;
    std::vector<Overlap> pairs_;
    std::size_t nextJoin_ = usualPairs;
};

std::vector<const SpanMask*> addressesOf(std::span<const SpanMask> masks) {
    std::vector<const SpanMask*> addresses;
    addresses.reserve(masks.size());
    for (const SpanMask& mask : masks) {
        addresses.push_back(&mask);
    }
    return addresses;
}

} // namespace

Overlaps overlaps(std::span<const SpanMask* const> first, std::span<const SpanMask* const> second) {
    Overlaps result;
    const std::vector<Slab> firsts = slabsOf(first, result.firstAreas);
    const std::vector<Slab> seconds = slabsOf(second, result.secondAreas);
    if (first.size() * second.size() > mostOverlaps) {
        checkEachBand(firsts, seconds);
    }
    PairTotals totals(first.size(), second.size());
    sweep(firsts, seconds, [&](const Slab& slab, std::span<const Slab> others, bool isFirst) {
        for (auto other = others.begin(); other != others.end() && startsWithin(*other, slab);
             ++other) {
            totals.add(isFirst ? slab : *other, isFirst ? *other : slab);
        }
    });
    result.pairs = std::move(totals).take();
    return result;
}

Overlaps overlaps(std::span<const SpanMask> first, std::span<const SpanMask> second) {
    return overlaps(addressesOf(first), addressesOf(second));
}

std::vector<Overlap> matchOneToOne(const Overlaps& all, double level, const MayPair& mayPair) {
    std::vector<Overlap> candidates;
    for (const Overlap& pair : all.pairs) {
        if (all.iou(pair) > level && (!mayPair || mayPair(pair))) {
            candidates.push_back(pair);
        }
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [&](const Overlap& a, const Overlap& b) { return all.iou(a) > all.iou(b); });
    std::vector<bool> firstTaken(all.firstAreas.size());
    std::vector<bool> secondTaken(all.secondAreas.size());
    std::vector<Overlap> matches;
    for (const Overlap& pair : candidates) {
        if (!firstTaken[pair.first] && !secondTaken[pair.second]) {
            firstTaken[pair.first] = secondTaken[pair.second] = true;
            matches.push_back(pair);
        }
    }
    return matches;
}

std::vector<std::size_t> suppress(const Overlaps& all, std::span<const double> scores, double level,
                                  const MayPair& mayPair) {
    std::vector<std::size_t> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return scores[a] > scores[b]; });
    std::vector<bool> dropped(scores.size());
    std::vector<std::size_t> kept;
    for (const std::size_t index : order) {
        if (dropped[index]) {
            continue;
        }
        kept.push_back(index);
        auto pair = std::partition_point(all.pairs.begin(), all.pairs.end(),
                                         [&](const Overlap& other) { return other.first < index; });
        for (; pair != all.pairs.end() && pair->first == index; ++pair) {
            if (all.iou(*pair) > level && (!mayPair || mayPair(*pair))) {
                dropped[pair->second] = true;
            }
        }
    }
    return kept;
}

} // namespace txs
