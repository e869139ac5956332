#include "cpu/point_row.hpp"

#include <algorithm>
#include <utility>

#include "cpu/point_kernels.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/scratch.hpp"

namespace txs::cpu {
namespace {

constexpr std::size_t bytesInChunk = 3072;

std::size_t valuesOf(SampleType type) {
    return std::size_t{1} << (8 * bytesPerSample(type));
}

/// Along a packed image or, in a tile, to the same columns some rows down.
std::size_t leadFor(ImageView input, bool packed) {
    return packed ? streamLead()
                  : input.stride * divideRoundingUp(jumpLead, input.format.rowBytes());
}

template <typename Sample> Step tableOf(std::span<const FilterPlan> steps) {
    const ImageFormat& format = steps.back().output;
    const std::size_t values = valuesOf(format.type);
    const auto channels = static_cast<std::size_t>(format.channels);
    Image ramp(format.resized({static_cast<int>(values), 1}));
    const std::span<Sample> samples = ramp.samples<Sample>();
    for (std::size_t value = 0; value < values; ++value) {
        std::fill_n(&samples[value * channels], channels, static_cast<Sample>(value));
    }
    for (const FilterPlan& step : steps) {
        runPoints(std::array{PointLink{&step, step.cpu.get()}}, ramp.view(), ramp.view(), false);
    }
    const auto tables = std::make_shared<std::vector<Sample>>(samples.size());
    bool differ = false;
    for (std::size_t channel = 0; std::cmp_less(channel, format.colorChannels()); ++channel) {
        Sample* table = tables->data() + channel * values;
        for (std::size_t value = 0; value < values; ++value) {
            table[value] = samples[value * channels + channel];
        }
        differ = differ || !std::equal(table, table + values, tables->data());
    }
    return {.point = lookUpKernel(format.type, differ), .table = {tables, tables->data()}};
}

} // namespace

void runPoints(std::span<const PointLink> links, ImageView input, MutableImageView output,
               bool bypassCache) {
    bool packed = input.contiguous() && output.contiguous();
    std::size_t widest = input.format.pixelBytes();
    for (const PointLink& link : links) {
        widest = std::max(widest, link.plan->output.pixelBytes());
        packed = packed && std::ranges::all_of(link.others, &ImageView::contiguous);
    }
    const auto rowPixels =
        static_cast<std::size_t>(packed ? input.format.size().area() : input.format.width);
    // A multiple of 64 pixels, so that every chunk of a packed image starts on a cache line.
    const std::size_t chunk =
        links.size() > 1 ? divideRoundingUp(bytesInChunk, 64 * widest) * 64 : rowPixels;
    std::array<std::byte*, 2> between{};
    if (links.size() > 1) {
        thread_local Scratch scratch;
        between[0] = scratch.atLeast(2 * chunk * widest);
        between[1] = between[0] + chunk * widest;
    }
    const std::size_t lead = leadFor(input, packed);
    Run run;
    for (int y = 0; y < (packed ? 1 : input.format.height); ++y) {
        for (std::size_t x = 0; x < rowPixels; x += chunk) {
            run.input = input.row(y) + x * input.format.pixelBytes();
            run.pixels = std::min(chunk, rowPixels - x);
            run.lead = lead;
            for (std::size_t index = 0; index < links.size(); ++index) {
                const PointLink& link = links[index];
                const bool last = index + 1 == links.size();
                run.output =
                    last ? output.row(y) + x * output.format.pixelBytes() : between[index % 2];
                run.format = link.plan->inputs.front().format;
                run.parameters = link.step->parameters;
                run.table = link.step->table.get();
                run.bypassCache = last && bypassCache;
                for (std::size_t other = 0; other + 1 < link.plan->inputs.size(); ++other) {
                    const ImageView& view = link.others[other];
                    run.others[other] = {view.row(y) + x * view.format.pixelBytes(), &view.format};
                }
                link.step->point(run);
                run.input = run.output;
                run.lead = 0;
            }
        }
    }
    if (bypassCache) {
        finishBypassing();
    }
}

bool worthATable(std::span<const FilterPlan> steps, std::int64_t pixels) {
    const ImageFormat& format = steps.back().output;
    if (steps.size() < 2 || (format.type != SampleType::U8 && format.type != SampleType::U16) ||
        format.colorChannels() > 3 || std::cmp_less(pixels, 32 * valuesOf(format.type))) {
        return false;
    }
    int cycles = 0;
    for (const FilterPlan& step : steps) {
        cycles += step.cpu->sampleCycles;
    }
    return cycles > lookUpCycles(format.type);
}

Step tableFor(std::span<const FilterPlan> steps) {
    return steps.back().output.type == SampleType::U8 ? tableOf<std::uint8_t>(steps)
                                                      : tableOf<std::uint16_t>(steps);
}

} // namespace txs::cpu
