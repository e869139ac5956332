#include <numbers>

#include "measures/definition.hpp"

namespace txs::measures {
namespace {

double perimeterOf(const Reading& of) {
    return of.contour->perimeter(of.place->pixel.x, of.place->pixel.y);
}

} // namespace

Definition perimeterColumn() {
    return {
        .name = "perimeter",
        .help = "The length of its border, and of its holes', as in scikit-image",
        .need = Need::Contour,
        .cell = [](const Reading& of) { return cellIf(of.contour->pixels > 0, perimeterOf(of)); }};
}

Definition circularityColumn() {
    return {.name = "circularity",
            .help = "4 pi times its area, over the square of its perimeter: near 1 for a disc",
            .need = Need::Contour,
            .cell = [](const Reading& of) {
                const double length = perimeterOf(of);
                const double area = static_cast<double>(of.contour->pixels) *
                                    (of.place->pixel.x * of.place->pixel.y);
                return cellIf(length > 0, 4 * std::numbers::pi * area / (length * length));
            }};
}

Definition solidityColumn() {
    return {.name = "solidity",
            .help = "Its share of the pixels of its convex hull, as in scikit-image",
            .need = Need::Contour,
            .cell = [](const Reading& of) {
                return cellIf(of.contour->pixels > 0,
                              static_cast<double>(of.contour->pixels) /
                                  static_cast<double>(of.contour->convexPixels));
            }};
}

Definition feretColumn() {
    return {.name = "feret",
            .help = "The greatest distance across it, as scikit-image's feret_diameter_max",
            .need = Need::Contour,
            .cell = [](const Reading& of) {
                return cellIf(of.contour->pixels > 0,
                              of.contour->feret(of.place->pixel.x, of.place->pixel.y));
            }};
}

} // namespace txs::measures
