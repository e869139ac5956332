#include "core/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace txs {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
constexpr std::array<std::string_view, sumMethodCount> methodNames{"reduce", "atomic", "pyramid",
                                                                   "mipmap", "sample"};

} // namespace

void ChannelStatistics::merge(const ChannelStatistics& other) {
    integral = integral && other.integral;
    if (!integral && count > 0 && other.count > 0) {
        const double gap = other.mean() - mean();
        const auto mine = static_cast<double>(count);
        const auto theirs = static_cast<double>(other.count);
        floatDeviations += gap * gap * (mine * theirs / (mine + theirs));
    }
    count += other.count;
    integerSum += other.integerSum;
    integerSquares += other.integerSquares;
    floatSum += other.floatSum;
    floatDeviations += other.floatDeviations;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
}

double ChannelStatistics::sum() const {
    return integral ? static_cast<double>(integerSum) : floatSum;
}

double ChannelStatistics::mean() const {
    return count == 0 ? notANumber : sum() / static_cast<double>(count);
}

double ChannelStatistics::stddev(int ddof) const {
    const double divisor = static_cast<double>(count) - ddof;
    if (count == 0 || divisor <= 0 || !std::isfinite(sum())) {
        return notANumber;
    }
    if (!integral) {
        // The mean of equal doubles need not be their value, once their sum has been rounded.
        return min == max ? 0 : std::sqrt(std::max(0.0, floatDeviations) / divisor);
    }
    // Only the last steps round, so the result is the same on every device.
    const auto spread = static_cast<double>(integerSquares * count - Wide256::square(integerSum));
    return std::sqrt(spread / (static_cast<double>(count) * divisor));
}

std::string_view toString(SumMethod method) {
    return methodNames.at(static_cast<std::size_t>(method));
}

std::optional<SumMethod> parseSumMethod(std::string_view text) {
    const auto* found = std::find(methodNames.begin(), methodNames.end(), text);
    if (found == methodNames.end()) {
        return std::nullopt;
    }
    return static_cast<SumMethod>(found - methodNames.begin());
}

std::vector<ChannelSum> exactSums(const Statistics& totals) {
    std::vector<ChannelSum> sums;
    for (const ChannelStatistics& total : totals) {
        sums.push_back({total, total.mean(), total.mean()});
    }
    return sums;
}

} // namespace txs
