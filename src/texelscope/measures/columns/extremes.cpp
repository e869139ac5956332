#include "measures/definition.hpp"

namespace txs::measures {

Definition minColumn() {
    return {.name = "min",
            .help = "The least sample",
            .need = Need::Spread,
            .sampleUnits = true,
            .cell = [](const Reading& of) -> Cell {
                return sampleCellIf(of.totals->count > 0, of.totals->min, of.totals->integral);
            }};
}

Definition maxColumn() {
    return {.name = "max",
            .help = "The greatest sample",
            .need = Need::Spread,
            .sampleUnits = true,
            .cell = [](const Reading& of) -> Cell {
                return sampleCellIf(of.totals->count > 0, of.totals->max, of.totals->integral);
            }};
}

} // namespace txs::measures
