#include "core/tally.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace txs {

QuantilePlace::QuantilePlace(std::uint64_t count, double fraction) {
    const double place = static_cast<double>(count - 1) * fraction;
    lower = static_cast<std::uint64_t>(place);
    upper = std::min(lower + 1, count - 1);
    weight = place - static_cast<double>(lower);
}

Number QuantilePlace::between(Number lowerSample, Number upperSample) const {
    if (weight == 0 || lowerSample == upperSample) {
        return lowerSample;
    }
    if (std::isinf(lowerSample) || std::isinf(upperSample)) {
        return lowerSample + upperSample;
    }
    if (!lowerSample.fitsDouble() || !upperSample.fitsDouble()) {
        const auto steps = static_cast<double>(upperSample.whole() - lowerSample.whole());
        return std::min(Number::ofWhole(lowerSample.whole() + Number(steps * weight).whole()),
                        upperSample);
    }
    // From the nearer end, which gives NumPy's last digit.
    const double gap = upperSample - lowerSample;
    return weight < 0.5 ? lowerSample + gap * weight : upperSample - gap * (1 - weight);
}

ValueCounts& ValueCounts::operator+=(const ValueCounts& other) {
    std::vector<Entry> fresh;
    auto at = entries.begin();
    for (const Entry& entry : other.entries) {
        if (at != entries.end() && at->value < entry.value) {
            at = std::ranges::lower_bound(at, entries.end(), entry.value, {}, &Entry::value);
        }
        if (at != entries.end() && at->value == entry.value) {
            (at++)->count += entry.count;
        } else {
            fresh.push_back(entry);
        }
    }
    const auto added = entries.insert(entries.end(), fresh.begin(), fresh.end());
    std::ranges::inplace_merge(entries, added, {}, &Entry::value);
    return *this;
}

std::uint64_t ValueCounts::total() const {
    std::uint64_t sum = 0;
    for (const Entry& entry : entries) {
        sum += entry.count;
    }
    return sum;
}

std::vector<Number> ValueCounts::quantiles(std::span<const double> fractions) const {
    const auto ofRank = [&](std::uint64_t rank) {
        auto at = entries.begin();
        for (; rank >= at->count; ++at) {
            rank -= at->count;
        }
        return Number(double{at->value});
    };
    std::vector<Number> found(fractions.size(), std::numeric_limits<double>::quiet_NaN());
    for (std::size_t index = 0; index < fractions.size() && !entries.empty(); ++index) {
        const QuantilePlace place(total(), fractions[index]);
        found[index] = place.between(ofRank(place.lower), ofRank(place.upper));
    }
    return found;
}

} // namespace txs
