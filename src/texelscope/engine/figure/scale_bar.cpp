#include "engine/figure/scale_bar.hpp"

#include <cmath>
#include <optional>

#include <fmt/core.h>

namespace txs::engine {

ScaleBar scaleBarOf(double length, const PixelSize& pixel) {
    const bool metric =
        pixel.unit == "nm" || pixel.unit == "µm" || pixel.unit == "mm" || pixel.unit == "m";
    for (const char* unit : {"nm", "µm", "mm", "m"}) {
        const std::optional<double> shown = convertLength(length, pixel.unit, unit);
        if (metric && shown && *shown > 0.9999 && *shown < 999.9) {
            return {length / pixel.x, fmt::format("{:g} {}", *shown, unit)};
        }
    }
    return {length / pixel.x, fmt::format("{:g} {}", length, pixel.unit)};
}

ScaleBar scaleBarWithin(double pixels, const PixelSize& pixel) {
    const double most = pixels * pixel.x;
    const double decade = std::pow(10, std::floor(std::log10(most)));
    return scaleBarOf(decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1), pixel);
}

} // namespace txs::engine
