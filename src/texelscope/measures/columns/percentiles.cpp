#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "measures/definition.hpp"

namespace txs::measures {
namespace {

Cell quantileCell(const Reading& of) {
    return sampleCellIf(of.tally->count > 0, of.tally->quantiles[of.quantile],
                        of.format != nullptr && !isFloating(of.format->type));
}

std::optional<double> percentileFraction(std::string_view name) {
    if (!name.starts_with('p')) {
        return std::nullopt;
    }
    const std::optional<double> percent = parseNumber(name.substr(1));
    if (name == "pn" || (percent && !(*percent >= 0 && *percent <= 100))) {
        throw UsageError(
            fmt::format("the column '{}' needs a number from 0 to 100, as in p99.5", name));
    }
    return percent ? std::optional(*percent / 100) : std::nullopt;
}

} // namespace

Definition medianColumn() {
    return {.name = "median",
            .help = "The exact median",
            .need = Need::Quantile,
            .sampleUnits = true,
            .cell = quantileCell,
            .fraction = [](std::string_view name) {
                return name == "median" ? std::optional(0.5) : std::nullopt;
            }};
}

Definition percentileColumn() {
    return {.name = "pN",
            .help = "The exact Nth percentile, such as p99.5, as numpy.percentile gives it",
            .need = Need::Quantile,
            .sampleUnits = true,
            .cell = quantileCell,
            .fraction = percentileFraction,
            .example = "p99"};
}

} // namespace txs::measures
