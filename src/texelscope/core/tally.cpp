#include "core/tally.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace txs {
namespace {

constexpr std::uint32_t floatSignBit = 0x80000000U;

} // namespace

QuantilePlace::QuantilePlace(std::uint64_t count, double fraction) {
    const double place = static_cast<double>(count - 1) * fraction;
    lower = static_cast<std::uint64_t>(place);
    upper = std::min(lower + 1, count - 1);
    weight = place - static_cast<double>(lower);
}

double QuantilePlace::between(double lowerSample, double upperSample) const {
    if (weight == 0 || lowerSample == upperSample) {
        return lowerSample;
    }
    if (std::isinf(lowerSample) || std::isinf(upperSample)) {
        return lowerSample + upperSample;
    }
    // From the nearer end, which gives NumPy's last digit.
    const double gap = upperSample - lowerSample;
    return weight < 0.5 ? lowerSample + gap * weight : upperSample - gap * (1 - weight);
}

std::uint32_t sortKey(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return bits > floatSignBit ? ~bits : bits | floatSignBit;
}

float fromSortKey(std::uint32_t key) {
    return std::bit_cast<float>(key >= floatSignBit ? key ^ floatSignBit : ~key);
}

} // namespace txs
