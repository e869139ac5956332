#include "measures/definition.hpp"

namespace txs::measures {

Definition centroidXColumn() {
    return {.name = "centroid_x",
            .help = "The mean of its pixels' centres, from the left edge",
            .need = Need::Moments,
            .cell = [](const Reading& of) -> Cell {
                return cellIf(of.moments->count > 0, of.moments->centroid().x * of.place->pixel.x);
            }};
}

Definition centroidYColumn() {
    return {.name = "centroid_y",
            .help = "The mean of its pixels' centres, from the top edge",
            .need = Need::Moments,
            .cell = [](const Reading& of) -> Cell {
                return cellIf(of.moments->count > 0, of.moments->centroid().y * of.place->pixel.y);
            }};
}

} // namespace txs::measures
