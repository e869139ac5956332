#include "measures/definition.hpp"

namespace txs::measures {

Definition unitColumn() {
    return {.name = "unit",
            .help = "The unit of those lengths: the image's own, or else pixel",
            .need = Need::Place,
            .text = true,
            .cell = [](const Reading& of) -> Cell {
                const std::string_view unit = of.place->pixel.unit;
                return unit.empty() ? "pixel" : unit;
            }};
}

} // namespace txs::measures
