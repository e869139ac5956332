#include "measures/definition.hpp"

namespace txs::measures {

Definition nonzeroColumn() {
    return {.name = "nonzero",
            .help = "The samples that are not zero",
            .need = Need::Counts,
            .cell = [](const Reading& of) -> Cell { return __int128_t{of.tally->nonzero}; }};
}

} // namespace txs::measures
