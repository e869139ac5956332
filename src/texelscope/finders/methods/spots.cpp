#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/components.hpp"
#include "core/growth.hpp"
#include "core/span_algebra.hpp"
#include "finders/definition.hpp"
#include "finders/flood.hpp"
#include "finders/key_bins.hpp"
#include "finders/search.hpp"
#include "finders/watershed.hpp"

namespace txs::finders {
namespace {

/// What noise reaches in about one pixel of ten million, and no less than a fiftieth of the peak.
double heightOverNoise(const Plane& response) {
    constexpr double deviationsPerMedian = 1.4826;
    KeyBins sizes = KeyBins::of(response, 0, KeyBins::widest, true);
    std::uint64_t rank = 0;
    for (const KeyBins::Bin& bin : sizes.bins) {
        rank += bin.count;
    }
    if (rank == 0) {
        return 0;
    }
    rank /= 2;
    const auto keyAtRank = [&] {
        std::size_t bin = 0;
        for (; bin + 1 < KeyBins::size && rank >= sizes.bins[bin].count; ++bin) {
            rank -= sizes.bins[bin].count;
        }
        return sizes.keyOf(bin);
    };
    sizes = KeyBins::of(response, keyAtRank(), 0, true);
    return std::max(5.2 * deviationsPerMedian * fromSortKey(keyAtRank()), sizes.greatest / 50.0);
}

bool standsOut(float peak, float pass, double height) {
    return peak > pass && double{peak} - pass >= height;
}

/// The side of the squares in which the way from a maximum is followed out of its tile.
constexpr int wayBlock = 32;

/// Whether no shallow way leads to a higher pixel, or to an equal one that is earlier. `near` has
/// some of the response.
bool isHighestAround(const Basin& top, double height, const Plane& response, const Patch& near) {
    const float deep =
        lastFloatThat(0, top.peak, [&](float pass) { return standsOut(top.peak, pass, height); });
    Patch samples;
    const auto shallow = [&](const Rect& block) {
        samples = intersect(block, near.area) == block ? near.cropped(block) : response.read(block);
        const SpanMask above = samples.threshold(samples.present(), deep);
        return response.inside() != nullptr ? overlap(above, *response.inside()) : above;
    };
    const auto isLower = [&](const Span& span) {
        for (int x = span.begin; x < span.end; ++x) {
            if (std::tie(*samples.at(x, span.y), top.summit.y, top.summit.begin) >
                std::tie(top.peak, span.y, x)) {
                return false;
            }
        }
        return true;
    };
    return followSet(
        {response.size(), {wayBlock, wayBlock}}, top.summit, shallow,
        [&](const SpanMask& part) { return std::ranges::all_of(part.spans, isLower); });
}

/// The maxima that stand out within a tile include all that do in the frame.
std::vector<Span> maximaIn(const Rect& tile, const Plane& response, double height) {
    const SpanMask inside =
        response.inside() != nullptr ? response.inside()->clipped(tile) : everyPixelOf(tile);
    if (inside.spans.empty()) {
        return {};
    }
    const Patch near =
        response.read(intersect(inside.bounds().grown(wayBlock), Rect::of(response.size())));
    std::vector<Span> maxima;
    Watershed watershed;
    std::vector<float> heights;
    // Two maxima that no way above 0 joins are apart, if both are high enough to count.
    for (const SpanMask& hill : connectedSets(near.threshold(without(inside, near.gaps), 0))) {
        near.gather(hill, heights);
        if (std::ranges::max(heights) < height) {
            continue;
        }
        const bool goesOn = std::ranges::any_of(
            hill.spans, [&](const Span& span) { return touchesSeam(span, tile, response.size()); });
        for (const Basin& top : watershed.basins(hill, heights, [&](float peak, float pass) {
                 return standsOut(peak, pass, height);
             })) {
            if (!goesOn || isHighestAround(top, height, response, near)) {
                maxima.push_back(top.summit);
            }
        }
    }
    return maxima;
}

std::vector<SpanMask> discsAtMaxima(Plane& plane, const Settings& settings) {
    const double sigma = settings.number("sigma");
    const Plane response = (settings.flag("dark") ? plane.inFloats(-1) : plane)
                               .filtered({"laplace", {{"sigma", sigma}}});
    const double height =
        settings.has("height") ? settings.number("height") : heightOverNoise(response);
    const std::vector<Rect> tiles = response.tiles();
    std::vector<SpanMask> centres;
    std::size_t done = 0;
    makeInWaves<int>(
        plane.host().pool(), tiles.size(),
        [&](std::size_t index, int&) { return maximaIn(tiles[index], response, height); },
        [&](std::span<std::vector<Span>> wave) {
            for (const std::vector<Span>& maxima : wave) {
                for (const Span& summit : maxima) {
                    centres.push_back({{summit}});
                }
            }
            done += wave.size();
            checkObjectCount(centres.size(), plane.size(), done < tiles.size(),
                             "raise height or sigma");
        });
    // A pixel that is as near to two goes to the earlier.
    sortByFirstPixels(centres);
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
