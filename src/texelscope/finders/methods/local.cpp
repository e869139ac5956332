#include <algorithm>
#include <limits>
#include <utility>

#include "core/span_algebra.hpp"
#include "finders/definition.hpp"

namespace txs::finders {
namespace {

Plane lessLocalMean(const Plane& plane, const Settings& settings) {
    const int radius = static_cast<int>(settings.number("radius"));
    const auto lessMean = [&host = plane.host(), frame = plane.size(),
                           radius](const Patch& window) {
        // As floats, so that the mean is not rounded.
        const Patch samples = window.inFloats();
        const Patch means = samples.filtered(host, FilterStep{"box", {{"radius", radius}}});
        // A sum may round down, which would lift all of a flat stretch above its own mean.
        const FilterStep erosion{
            .name = "erode", .values = {{"radius", radius}}, .choices = {{"shape", "square"}}};
        const Patch lows = window.filtered(host, erosion).inFloats();
        const Rect& area = window.area;
        Image excess(samples.pixels.format);
        for (int y = 0; y < area.height; ++y) {
            const float* sample = samples.pixels.row<float>(y);
            const float* mean = means.pixels.row<float>(y);
            const float* least = lows.pixels.row<float>(y);
            float* into = excess.view().row<float>(y);
            for (int x = 0; x < area.width; ++x) {
                into[x] = sample[x] - std::max(mean[x], least[x]);
            }
        }
        return Patch::of(area, std::move(excess),
                         widened(window.gaps, radius, frame).clipped(area));
    };
    // The order in which `box` adds floats follows their place in its side.
    return plane.after({.make = lessMean, .reach = radius, .period = 2 * radius + 1});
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
            .level = [](Plane&, const Settings& settings) { return settings.number("offset"); },
            .compared = lessLocalMean};
}

} // namespace txs::finders
