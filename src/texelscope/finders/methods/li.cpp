#include <algorithm>
#include <cmath>
#include <limits>

#include "finders/definition.hpp"
#include "finders/levels.hpp"

namespace txs::finders {
namespace {

struct ClassTotals {
    double count = 0;
    double sum = 0;
};

/// scikit-image's iteration, for samples whose least is 0. `upTo` totals those at or below a level.
template <typename UpTo> double refineLi(const UpTo& upTo, double tolerance) {
    // Rounding could keep a level of floats going between two places.
    constexpr int mostRounds = 1000;
    const ClassTotals all = upTo(std::numeric_limits<double>::infinity());
    double level = all.sum / all.count;
    for (int round = 0; round < mostRounds; ++round) {
        const ClassTotals lower = upTo(level);
        if (lower.sum == 0 || lower.count == all.count) {
            break;
        }
        const double back = lower.sum / lower.count;
        const double fore = (all.sum - lower.sum) / (all.count - lower.count);
        const double before = level;
        level = (back - fore) / (std::log(back) - std::log(fore));
        if (std::abs(level - before) <= tolerance) {
            break;
        }
    }
    return level;
}

double liOfFloats(const Plane& plane) {
    std::vector<float> samples;
    plane.gather(plane.searched(), samples);
    std::erase_if(samples, [](float sample) { return !std::isfinite(sample); });
    const double least = std::ranges::min(samples);
    const auto upTo = [&](double level) {
        ClassTotals totals;
        for (const double sample : samples) {
            const double inClass = sample - least <= level ? 1 : 0;
            totals.count += inClass;
            totals.sum += inClass * (sample - least);
        }
        return totals;
    };
    return least + refineLi(upTo, 0);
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
    return refineLi(
        [&](double level) { return running[static_cast<std::size_t>(std::min(level, last))]; },
        tolerance);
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
