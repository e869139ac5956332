#include "viewer/background/studies.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "engine/passes/repeat.hpp"
#include "engine/picture/feedback.hpp"
#include "engine/picture/frame_regions.hpp"

namespace txs::viewer {
namespace {

/// The median time of the work's passes. The user waits for it, so only quick work is repeated
/// much.
double warmSeconds(device::Device& device, const std::function<void()>& work) {
    return engine::repeat({&device, work}, {.fewest = 1, .most = 9, .seconds = 0.05})
        .seconds(StageKind::Filter, StageKind::Reduce);
}

/// In bands of rows, which grow while they stay quick.
device::Histogram countInParts(device::Device& device, const device::Frame& frame,
                               device::HistogramQuery query, const Rect& bounds,
                               const std::function<bool()>& giveWay) {
    constexpr double partSeconds = 0.002;
    device::Histogram total(static_cast<std::size_t>(frame.format().channels),
                            std::vector<std::uint32_t>(device::histogramBins));
    int rows = 1 + (1 << 16) / std::max(bounds.width, 1);
    for (query.top = bounds.y; query.top < bounds.bottom(); query.top = query.bottom) {
        if (query.top > bounds.y && giveWay()) {
            throw Cancelled();
        }
        query.bottom = std::min(query.top + rows, bounds.bottom());
        const double start = nowSeconds();
        const device::Histogram part = device.histogram(frame, query).get();
        rows *= nowSeconds() - start < partSeconds ? 2 : 1;
        for (std::size_t channel = 0; channel < total.size(); ++channel) {
            std::ranges::transform(total[channel], part[channel], total[channel].begin(),
                                   std::plus());
        }
    }
    return total;
}

/// Infinity is a statistic's answer, but no end for an axis.
void leaveOutInfinities(device::Device& device, const device::Frame& frame,
                        std::vector<document::Interval>& values) {
    Image scratch;
    const Image pixels = Image::copyOf(device.pixels(frame, scratch), SampleType::F64);
    const std::span<const double> samples = pixels.samples<double>();
    values.assign(values.size(), {std::numeric_limits<double>::infinity(),
                                  -std::numeric_limits<double>::infinity()});
    for (std::size_t i = 0; i < samples.size(); ++i) {
        if (document::Interval& range = values[i % values.size()]; std::isfinite(samples[i])) {
            range = {std::min(range.low, samples[i]), std::max(range.high, samples[i])};
        }
    }
}

} // namespace

HistogramResult countValues(device::Device& device, const engine::Processed& picture,
                            const device::Mask& mask, const Rect& bounds,
                            const Statistics& statistics, int channel,
                            const std::function<bool()>& giveWay) {
    const device::Frame frame = engine::withNanForMissing(device, picture);
    HistogramResult result{.colorChannels = frame.format().colorChannels()};
    bool infinite = false;
    // The figures are of calibrated values, but the display goes by the stored ones.
    const Statistics stored =
        !picture.place.calibration ? statistics
        : mask ? device.measure(frame, {frame.format().size(), {mask}}).get().front()
               : device.measure(frame, Detail::Full).get();
    for (const ChannelStatistics& own : stored) {
        result.values.push_back({own.min, own.max});
        infinite = infinite || (own.count > 0 && !std::isfinite(own.max - own.min));
    }
    if (infinite) {
        leaveOutInfinities(device, frame, result.values);
    }
    const auto rangeFor = [&](document::Interval values) {
        return document::histogramRange(values, picture.frame.format().type, device::histogramBins);
    };
    document::Interval range = rangeFor(result.extent(channel));
    for (int pass = 0; pass == 0 || (pass < 4 && range.width() < result.range.width() / 8);
         ++pass) {
        result.range = range;
        result.counts = countInParts(device, frame, {range.low, range.high, mask}, bounds, giveWay);
        range = rangeFor(result.autoWindow(channel));
    }
    return result;
}

std::vector<MethodResult> sumByEachMethod(device::Device& device,
                                          const engine::Processed& picture) {
    std::vector<MethodResult> results;
    for (int index = 0; index < sumMethodCount; ++index) {
        MethodResult& result = results.emplace_back(MethodResult{static_cast<SumMethod>(index)});
        try {
            result.seconds = warmSeconds(device, [&] {
                result.channels = engine::sumsOf(device, picture, {result.method}).get();
            });
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            result.error = error.what();
        }
    }
    return results;
}

Race raceChains(device::Device& own, device::Device& rivals, const Request& request) {
    engine::Notices unsaid({});
    const Frame& frame = *request.frame;
    const auto source =
        engine::withRecipe(engine::fixedRegions({.regions = document::regionsOf(request.items),
                                                 .byPosition = request.byPosition}),
                           request.setup, *frame.options);
    const auto regions = engine::regionsOn(frame.withPixelSize(request.setup.pixelSize), *source,
                                           own, unsaid, {frame.withImages(request.recipe.chain)});
    const auto run = [&](device::Device& device, Recipe recipe, double& seconds) {
        recipe.chain = frame.withImages(recipe.chain);
        const RecipePlan plan = engine::Feedback().plan(device, recipe, frame);
        const engine::PlacedRegions placed = engine::place(device, regions, {frame, plan});
        engine::Processed result;
        seconds = warmSeconds(device, [&] {
            result = engine::process(device, frame, placed, plan,
                                     {device.import(frame.pixels, request.frame)});
        });
        return result;
    };
    const SideB& side = request.rival->side;
    Race race;
    run(own, request.recipe, race.seconds);
    race.rival =
        run(rivals, {side.chain, side.stage, request.recipe.limitToRegions, request.recipe.fill},
            race.rivalSeconds);
    return race;
}

} // namespace txs::viewer
