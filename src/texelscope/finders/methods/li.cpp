#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "finders/definition.hpp"
#include "finders/key_bins.hpp"
#include "finders/levels.hpp"

namespace txs::finders {
namespace {

struct ClassTotals {
    double count = 0;
    double sum = 0;
};

/// Rounding could keep a level of floats going between two places.
constexpr int mostLiRounds = 1000;

/// One round of scikit-image's iteration, for samples whose least is 0, from the totals of those at
/// or below a level. It rises with that level. NaN if a class has no mean to take a logarithm of.
double nextLi(const ClassTotals& lower, const ClassTotals& all) {
    if (lower.sum == 0 || lower.count == all.count) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    const double back = lower.sum / lower.count;
    const double fore = (all.sum - lower.sum) / (all.count - lower.count);
    return (back - fore) / (std::log(back) - std::log(fore));
}

/// Bins of floats, with the totals of all the samples before each.
struct RunningBins {
    RunningBins(KeyBins counted, ClassTotals totals) : keys(std::move(counted)) {
        before.reserve(KeyBins::size + 1);
        before.push_back(totals);
        for (std::size_t bin = 0; bin < KeyBins::size; ++bin) {
            totals.count += static_cast<double>(keys.bins[bin].count);
            totals.sum += keys.sumOf(bin, keys.least);
            before.push_back(totals);
        }
    }

    KeyBins keys;
    std::vector<ClassTotals> before;
};

/// A pass for each round would be too many. The ends of the level's bin bound the next level, and
/// the nearer bound leads to the same last one. Only where that is no step are finer bins counted.
double liOfFloats(const Plane& plane) {
    const RunningBins coarse(KeyBins::of(plane, 0, KeyBins::widest), {});
    const double least = coarse.keys.least;
    const ClassTotals all = coarse.before.back();
    std::array<std::optional<RunningBins>, 2> finer;
    double level = all.sum / all.count;
    for (int round = 0; round < mostLiRounds; ++round) {
        const std::uint32_t key =
            sortKey(lastFloatThat(coarse.keys.least, coarse.keys.greatest,
                                  [&](float at) { return at - least <= level; }));
        const RunningBins* finest = &coarse;
        for (const std::optional<RunningBins>& bins : finer) {
            finest = bins && bins->keys.binOf(key) < KeyBins::size ? &*bins : finest;
        }
        const std::size_t bin = finest->keys.binOf(key);
        const bool exact = finest->keys.shift == 0 || finest->keys.bins[bin].count == 0;
        const double most = nextLi(finest->before[bin + 1], all);
        const double fewest = exact ? most : nextLi(finest->before[bin], all);
        if (fewest > level || most < level) {
            level = fewest > level ? fewest : most;
        } else if (exact) {
            break;
        } else {
            // First the 64 coarse bins around it, and then each key of its own.
            const bool wide = finest == &coarse;
            const std::size_t own = coarse.keys.binOf(key);
            const std::size_t from = wide ? own - std::min<std::size_t>(own, 32) : own;
            finer[wide ? 0 : 1].emplace(KeyBins::of(plane, coarse.keys.keyOf(from), wide ? 6 : 0),
                                        coarse.before[from]);
        }
    }
    return least + level;
}

} // namespace

double liBin(std::span<const std::uint64_t> counts, double tolerance) {
    std::vector<ClassTotals> running;
    running.reserve(counts.size());
    ClassTotals totals;
    for (const std::uint64_t count : counts) {
        totals.count += static_cast<double>(count);
        totals.sum += static_cast<double>(count) * static_cast<double>(running.size());
        running.push_back(totals);
    }
    const auto last = static_cast<double>(counts.size() - 1);
    double level = totals.sum / totals.count;
    for (int round = 0; round < mostLiRounds; ++round) {
        const double next =
            nextLi(running[static_cast<std::size_t>(std::min(level, last))], totals);
        if (std::isnan(next) || std::abs(next - std::exchange(level, next)) <= tolerance) {
            break;
        }
    }
    return level;
}

Definition liFinder() {
    return {.name = "li",
            .summary = "Above Li's level, for objects that differ in brightness",
            .level = [](Plane& plane, const Settings&) {
                const LevelHistogram& bins = plane.histogram();
                return bins.counts.empty() ? 0
                       : bins.exact        ? bins.first + liBin(bins.counts, 0.5)
                                           : liOfFloats(plane);
            }};
}

} // namespace txs::finders
