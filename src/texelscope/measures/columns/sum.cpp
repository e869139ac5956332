#include "measures/definition.hpp"

namespace txs::measures {

Definition sumColumn() {
    return {.name = "sum",
            .help = "Their sum, which is exact for integers",
            .need = Need::Sums,
            .sampleUnits = true,
            .cell = [](const Reading& of) -> Cell {
                return of.totals->integral ? Cell(of.totals->integerSum)
                                           : Cell(of.totals->floatSum);
            }};
}

} // namespace txs::measures
