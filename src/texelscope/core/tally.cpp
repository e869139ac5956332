#include "core/tally.hpp"

#include <algorithm>
#include <cmath>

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

} // namespace txs
