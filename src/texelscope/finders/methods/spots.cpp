#include <algorithm>
#include <cmath>
#include <limits>

#include "core/components.hpp"
#include "core/growth.hpp"
#include "finders/definition.hpp"
#include "finders/watershed.hpp"

namespace txs::finders {
namespace {

/// What noise reaches in about one pixel of ten million, and no less than a fiftieth of the peak.
double heightOverNoise(const Plane& response) {
    constexpr double deviationsPerMedian = 1.4826;
    std::vector<float> sizes;
    response.gather(response.searched(), sizes);
    std::erase_if(sizes, [](float value) { return !std::isfinite(value); });
    if (sizes.empty()) {
        return 0;
    }
    const double peak = std::ranges::max(sizes);
    for (float& value : sizes) {
        value = std::abs(value);
    }
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    return std::max(5.2 * deviationsPerMedian * *middle, peak / 50);
}

std::vector<SpanMask> discsAtMaxima(Plane& plane, const Settings& settings) {
    const double sigma = settings.number("sigma");
    const Plane response = (settings.flag("dark") ? plane.inFloats(-1) : plane)
                               .filtered({{"laplace", {{"sigma", sigma}}}});
    const double height =
        settings.has("height") ? settings.number("height") : heightOverNoise(response);
    // Two maxima that no way above 0 joins are apart, if both are high enough to count.
    const std::vector<SpanMask> hills = connectedSets(response.threshold(0));
    std::vector<SpanMask> centres;
    Watershed watershed;
    std::vector<float> heights;
    for (const SpanMask& hill : hills) {
        response.gather(hill, heights);
        if (std::ranges::max(heights) < height) {
            continue;
        }
        const auto standsOut = [&](float peak, float pass) {
            return peak > pass && double{peak} - pass >= height;
        };
        for (const Basin& basin : watershed.basins(hill, heights, standsOut)) {
            centres.push_back({{basin.summit}});
        }
    }
    std::vector<const SpanMask*> seeds;
    seeds.reserve(centres.size());
    for (const SpanMask& centre : centres) {
        seeds.push_back(&centre);
    }
    return grownMasks(seeds, sigma * std::sqrt(2.0), plane.size(), Growth::WithOwn);
}

} // namespace

Definition spotsFinder() {
    return {.name = "spots",
            .summary = "Discs at the maxima of laplace, for specks of one size",
            .parameters = {{.name = "sigma",
                            .help = "of the spots, in pixels; a disc's radius is 1.41 times this",
                            .min = 0.1,
                            .max = 200,
                            .sliderMin = 0.5,
                            .sliderMax = 10},
                           {.name = "height",
                            .help = "by which a maximum stands out, in sample units; if it is left "
                                    "out, by more than the noise does",
                            .defaultValue = 0.02,
                            .max = std::numeric_limits<double>::max(),
                            .sliderMax = 0.2,
                            .sampleUnits = true,
                            .optional = true}},
            .ownSigma = true,
            .objects = discsAtMaxima};
}

} // namespace txs::finders
