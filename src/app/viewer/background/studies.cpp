#include "viewer/background/studies.hpp"

#include <cmath>
#include <limits>

#include "engine/processor.hpp"
#include "gl/histogram.hpp"
#include "gl/sum.hpp"
#include "gl/transfer.hpp"

namespace txs::viewer {
namespace {

/// The time of the work's passes. It is run again if it had to compile.
template <typename Work> double warmSeconds(const StudyTools& tools, const Work& work) {
    double seconds = 0;
    bool cold = true;
    for (int run = 0; cold && run < 2; ++run) {
        work();
        tools.device.finish();
        seconds = 0;
        cold = false;
        for (const StageEvent& event : tools.timeline.takeEvents()) {
            cold = cold || event.name.starts_with("compile");
            const bool pass = event.name.starts_with("filter") || event.name.starts_with("fill") ||
                              event.name.starts_with("reduce");
            seconds += pass ? event.seconds : 0;
        }
    }
    return seconds;
}

/// Infinity is a statistic's answer, but no end for an axis.
void leaveOutInfinities(gl::Device& device, const gl::GpuImage& image,
                        std::vector<document::Interval>& values) {
    Image pixels;
    gl::download(device, image, pixels);
    const std::span<const float> samples = pixels.samples<float>();
    values.assign(values.size(), {std::numeric_limits<double>::infinity(),
                                  -std::numeric_limits<double>::infinity()});
    for (std::size_t i = 0; i < samples.size(); ++i) {
        if (document::Interval& range = values[i % values.size()]; std::isfinite(samples[i])) {
            range = {std::min<double>(range.low, samples[i]),
                     std::max<double>(range.high, samples[i])};
        }
    }
}

} // namespace

HistogramResult countValues(gl::Device& device, const gl::GpuImage& image,
                            const gl::RegionMask* mask, const Statistics& statistics) {
    HistogramResult result{.colorChannels = image.format.colorChannels()};
    bool infinite = false;
    for (const ChannelStatistics& channel : statistics) {
        result.values.push_back({channel.min, channel.max});
        infinite = infinite || (channel.count > 0 && !std::isfinite(channel.max - channel.min));
    }
    if (infinite) {
        leaveOutInfinities(device, image, result.values);
    }
    const auto rangeFor = [&](document::Interval values) {
        return document::histogramRange(values, image.format.type, gl::histogramBins);
    };
    document::Interval range = rangeFor(result.extent(-1));
    for (int pass = 0; pass == 0 || (pass < 4 && range.width() < result.range.width() / 8);
         ++pass) {
        result.range = range;
        result.counts = gl::histogram(device, image, mask, range.low, range.high).get();
        range = rangeFor(result.autoWindow(-1));
    }
    return result;
}

std::vector<MethodResult> sumByEachMethod(const StudyTools& tools, const gl::GpuImage& image) {
    std::vector<MethodResult> results;
    for (int index = 0; index < sumMethodCount; ++index) {
        MethodResult& result = results.emplace_back(MethodResult{static_cast<SumMethod>(index)});
        try {
            result.seconds = warmSeconds(tools, [&] {
                result.channels = gl::sum(tools.device, image, {result.method}).get();
            });
        } catch (const Error& error) {
            result.error = error.what();
        }
    }
    return results;
}

Comparison compare(const StudyTools& tools, const Request& request) {
    const ImageView frame = request.frame->image.view();
    const std::vector<Region> regions = document::Document{{}, request.items}.regions();
    const auto run = [&](engine::Processor& processor, const Recipe& recipe) {
        if (recipe.limitToRegions || recipe.fill) {
            processor.setRegions(regions, frame.format.size());
        }
        return warmSeconds(tools, [&] {
            processor.load(frame);
            processor.apply(recipe);
        });
    };
    const Rival& rival = *request.rival;
    const auto a = engine::makeGlProcessor(tools.device);
    const auto b = rival.onCpu ? engine::makeCpuProcessor(tools.pool, &tools.timeline)
                               : engine::makeGlProcessor(tools.device);
    Comparison result;
    result.seconds = run(*a, request.recipe);
    result.rivalSeconds =
        run(*b, {rival.chain, rival.stage, request.recipe.limitToRegions, request.recipe.fill});
    const ImageView rivalPixels = b->pixels();
    const document::Difference difference = document::difference(a->pixels(), rivalPixels);
    result.figures = difference.figures;
    result.rival = std::make_shared<gl::GpuImage>(gl::upload(tools.device, rivalPixels));
    result.difference =
        std::make_shared<gl::GpuImage>(gl::upload(tools.device, difference.image.view()));
    tools.device.finish();
    tools.timeline.takeEvents();
    return result;
}

} // namespace txs::viewer
