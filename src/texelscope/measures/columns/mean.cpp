#include "measures/definition.hpp"

namespace txs::measures {

Definition meanColumn() {
    return {.name = "mean",
            .help = "Their mean",
            .need = Need::Sums,
            .sampleUnits = true,
            .cell = [](const Reading& of) -> Cell {
                return cellIf(of.totals->count > 0, of.totals->mean());
            }};
}

} // namespace txs::measures
