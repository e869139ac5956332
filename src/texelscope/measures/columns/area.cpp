#include "measures/definition.hpp"

namespace txs::measures {

Definition areaColumn() {
    return {.name = "area",
            .help = "The area of the region's pixels, in square units",
            .need = Need::Moments,
            .cell = [](const Reading& of) -> Cell {
                return static_cast<double>(of.moments->count) *
                       (of.place->pixel.x * of.place->pixel.y);
            }};
}

} // namespace txs::measures
