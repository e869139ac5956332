#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/region_recipe.hpp"
#include "document/display.hpp"

// A column's values as a histogram, and the range over it that stands for `--where`.

namespace txs::document {

struct Spread {
    /// Equal bins over `range`. None if no value is finite.
    std::vector<double> counts{};
    Interval range{};
    /// The values are whole numbers.
    bool whole = false;

    static Spread of(std::span<const double> values);
    /// The value at that share of the range, with no more digits than a drag can mean.
    [[nodiscard]] double valueAt(double share) const;
};

/// Either end may be open.
struct KeptRange {
    std::optional<double> least{};
    std::optional<double> most{};
    bool operator==(const KeptRange&) const = default;
};

KeptRange rangeOf(std::span<const Condition> conditions, const std::string& column);
/// An end that has not moved keeps its own condition.
void setRange(std::vector<Condition>& conditions, const std::string& column,
              const KeptRange& range);

} // namespace txs::document
