#include "measures/definition.hpp"

namespace txs::measures {

Definition countColumn() {
    return {.name = "count",
            .help = "The samples that are not NaN or missing",
            .need = Need::Sums,
            .cell = [](const Reading& of) -> Cell { return __int128_t{of.totals->count}; }};
}

} // namespace txs::measures
