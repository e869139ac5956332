#include "document/value_range.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace txs::document {
namespace {

bool isLowerEnd(const Condition& condition) {
    return condition.test == Condition::Test::AtLeast || condition.test == Condition::Test::Greater;
}

bool isUpperEnd(const Condition& condition) {
    return condition.test == Condition::Test::AtMost || condition.test == Condition::Test::Less;
}

} // namespace

Spread Spread::of(std::span<const double> values) {
    std::vector<double> finite;
    std::ranges::copy_if(values, std::back_inserter(finite),
                         [](double value) { return std::isfinite(value); });
    if (finite.empty()) {
        return {};
    }
    const auto [low, high] = std::ranges::minmax(finite);
    Spread spread{.range = {low, high}, .whole = std::ranges::all_of(finite, [](double value) {
                                            return value == std::floor(value);
                                        })};
    const double bins =
        std::clamp(std::ceil(3 * std::sqrt(static_cast<double>(finite.size()))), 8.0, 64.0);
    // Whole values fill whole bins, or some bins would hold more of them than others.
    const double step = spread.whole ? std::ceil((high - low + 1) / bins)
                        : high > low ? (high - low) / bins
                                     : 1;
    spread.counts.resize(
        static_cast<std::size_t>(spread.whole ? std::ceil((high - low + 1) / step) : bins));
    spread.range.high = low + step * static_cast<double>(spread.counts.size());
    for (const double value : finite) {
        ++spread.counts[std::min(static_cast<std::size_t>((value - low) / step),
                                 spread.counts.size() - 1)];
    }
    return spread;
}

double Spread::valueAt(double share) const {
    const double value = range.low + share * range.width();
    const double decimals = std::min(whole ? 0 : 15.0, 2 - std::floor(std::log10(range.width())));
    const double scale = std::pow(10, std::abs(decimals));
    return decimals > 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale;
}

KeptRange rangeOf(std::span<const Condition> conditions, const std::string& column) {
    KeptRange range;
    for (const Condition& condition : conditions) {
        if (condition.column == column && isLowerEnd(condition)) {
            range.least = std::max(condition.number, range.least.value_or(condition.number));
        } else if (condition.column == column && isUpperEnd(condition)) {
            range.most = std::min(condition.number, range.most.value_or(condition.number));
        }
    }
    return range;
}

void setRange(std::vector<Condition>& conditions, const std::string& column,
              const KeptRange& range) {
    const KeptRange before = rangeOf(conditions, column);
    const auto setEnd = [&](bool (*isEnd)(const Condition&), Condition::Test test,
                            const std::optional<double>& end) {
        const auto old = [&](const Condition& condition) {
            return condition.column == column && isEnd(condition);
        };
        const auto place = std::ranges::find_if(conditions, old) - conditions.begin();
        std::erase_if(conditions, old);
        if (end) {
            conditions.insert(conditions.begin() + place, {column, test, *end});
        }
    };
    if (range.least != before.least) {
        setEnd(isLowerEnd, Condition::Test::AtLeast, range.least);
    }
    if (range.most != before.most) {
        setEnd(isUpperEnd, Condition::Test::AtMost, range.most);
    }
}

} // namespace txs::document
