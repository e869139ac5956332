#include <limits>

#include "finders/definition.hpp"

namespace txs::finders {
namespace {

SpanMask aboveLocalMean(Plane& plane, const Settings& settings) {
    // As floats, so that the mean is not rounded.
    const Plane samples = plane.inFloats();
    const Plane means = samples.filtered({{"box", {{"radius", settings.number("radius")}}}});
    Image excess(samples.pixels().format);
    const Size size = plane.size();
    for (int y = 0; y < size.height; ++y) {
        const float* sample = samples.pixels().row<float>(y);
        const float* mean = means.pixels().row<float>(y);
        float* into = excess.view().row<float>(y);
        for (int x = 0; x < size.width; ++x) {
            into[x] = sample[x] - mean[x];
        }
    }
    return means.holding(std::move(excess))
        .threshold(settings.number("offset"), settings.flag("dark"));
}

} // namespace

Definition localFinder() {
    return {.name = "local",
            .summary = "Above the mean of the pixels around, for uneven light",
            .parameters = {{.name = "radius",
                            .help = "of the square whose mean is taken; more than an object's",
                            .defaultValue = 15,
                            .min = 1,
                            .max = 100,
                            .sliderMin = 1,
                            .sliderMax = 100,
                            .whole = true},
                           {.name = "offset",
                            .help = "added to that mean, in sample units",
                            .defaultValue = 0,
                            .min = std::numeric_limits<double>::lowest(),
                            .max = std::numeric_limits<double>::max(),
                            .sliderMin = -0.1,
                            .sliderMax = 0.1,
                            .sampleUnits = true}},
            .mask = aboveLocalMean};
}

} // namespace txs::finders
