#include "measures/definition.hpp"

namespace txs::measures {

Definition stddevColumn() {
    return {.name = "stddev",
            .help = "Their standard deviation",
            .need = Need::Spread,
            .sampleUnits = true,
            .cell = [](const Reading& of) -> Cell {
                return cellIf(of.totals->count > static_cast<std::uint64_t>(of.ddof),
                              of.totals->stddev(of.ddof));
            }};
}

} // namespace txs::measures
