#include "measures/definition.hpp"

namespace txs::measures {

Definition minColumn() {
    return {.name = "min",
            .help = "The least sample",
            .need = Need::Spread,
            .sampleUnits = true,
            .cell = [](const Reading& of) -> Cell {
                return cellIf(of.totals->count > 0, of.totals->min);
            }};
}

Definition maxColumn() {
    return {.name = "max",
            .help = "The greatest sample",
            .need = Need::Spread,
            .sampleUnits = true,
            .cell = [](const Reading& of) -> Cell {
                return cellIf(of.totals->count > 0, of.totals->max);
            }};
}

} // namespace txs::measures
