#include "measures/definition.hpp"

namespace txs::measures {
namespace {

Moments::Axes axesOf(const Reading& of) {
    return of.moments->axes(of.place->pixel.x, of.place->pixel.y);
}

} // namespace

Definition majorColumn() {
    return {.name = "major",
            .help = "The length of the ellipse with the same moments, as in scikit-image",
            .need = Need::Moments,
            .cell = [](const Reading& of) -> Cell {
                return cellIf(of.moments->count > 0, axesOf(of).major);
            }};
}

Definition minorColumn() {
    return {.name = "minor",
            .help = "The width of that ellipse",
            .need = Need::Moments,
            .cell = [](const Reading& of) -> Cell {
                return cellIf(of.moments->count > 0, axesOf(of).minor);
            }};
}

} // namespace txs::measures
