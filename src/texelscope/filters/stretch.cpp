#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/survey.hpp"
#include "cpu/tally.hpp"
#include "device/device.hpp"
#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/stretch.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// The parameters are the bases, the gains and the offsets, each for this many pixels.
constexpr std::size_t stretchedAtOnce = 16;

template <typename T> void stretch(const cpu::Run& run) {
    const std::size_t period = run.parameters.size() / 3;
    const float* bases = run.parameters.data();
    const T* input = static_cast<const T*>(run.input);
    T* output = static_cast<T*>(run.output);
    const std::size_t count = run.pixels * static_cast<std::size_t>(run.format.channels);
    const auto change = [=](const T* from, T* to, std::size_t place) HWY_ATTR {
        Floats value = (loadFloats(from) - load(bases + place)) * load(bases + period + place) +
                       load(bases + 2 * period + place);
        if constexpr (!isFloat<T>) {
            value = hn::Min(hn::Max(value, all(0.0F)), all<float>(white<T>));
        }
        storeFloats(value, to);
    };
    std::size_t i = 0;
    std::size_t place = 0;
    for (; i + lanes<float> <= count; i += lanes<float>) {
        change(input + i, output + i, place);
        place = place + lanes<float> == period ? 0 : place + lanes<float>;
    }
    T last[lanes<float>] = {};
    std::copy(input + i, input + count, last);
    change(last, last, place);
    std::copy_n(last, count - i, output + i);
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

/// (v - base) * gain + offset. The offset is what a float could not hold of the base.
using Line = std::array<float, 3>;

/// A channel with no spread between its percentiles stays as it is. It rounds as stretch.glsl does.
Line lineThrough(const Tally& tally, double full) {
    const auto low = static_cast<double>(tally.quantiles[0]);
    const float gain = static_cast<float>(full) /
                       static_cast<float>(static_cast<double>(tally.quantiles[1]) - low);
    if (!(gain > 0 && gain < std::numeric_limits<float>::max())) {
        return {0, 1, 0};
    }
    const auto base = static_cast<float>(low);
    return {base, gain, static_cast<float>(base - low) * gain};
}

FilterPlan stretchPlan(const ImageFormat& format, const Tallies& tallies) {
    const auto channels = static_cast<std::size_t>(format.channels);
    std::vector<Line> lines(channels, {0, 1, 0});
    for (std::size_t c = 0; c < tallies.size() && std::cmp_less(c, format.colorChannels()); ++c) {
        lines[c] = lineThrough(tallies[c], fullScale(format.type));
    }
    cpu::Step kernel{.point = TXS_DISPATCH_FOR(format.type, stretch), .sampleCycles = 8};
    ShaderPass pass{.file = "filter/stretch.glsl", .entry = "filterPoint"};
    for (std::size_t part = 0; part < 3; ++part) {
        for (std::size_t i = 0; i < HWY_NAMESPACE::stretchedAtOnce * channels; ++i) {
            kernel.parameters.push_back(lines[i % channels][part]);
        }
    }
    // The shader reads four channels at a time.
    lines.resize(divideRoundingUp(channels, 4) * 4);
    for (const Line& line : lines) {
        pass.parameters.insert(pass.parameters.end(), line.begin(), line.end());
    }
    return {.output = format,
            .passes = {std::move(pass)},
            .cpu = std::make_shared<cpu::Step>(std::move(kernel))};
}

/// The passes that find the percentiles where the frame lies, with no wait.
void gatherOnDevice(FilterPlan& plan, std::span<const double> fractions) {
    constexpr std::size_t channelWords = 1040;
    const ImageFormat& format = plan.output;
    const auto bits = static_cast<int>(8 * bytesPerSample(format.type));
    const std::string file = plan.passes.front().file;
    plan.passes.clear();
    for (int below = bits - 8; below >= 0; below -= 8) {
        std::vector parameters{static_cast<float>(below), below == bits - 8 ? 1.0F : 0.0F};
        for (const double fraction : fractions) {
            const auto most = static_cast<float>(fraction);
            parameters.insert(parameters.end(), {most, static_cast<float>(fraction - most)});
        }
        plan.passes.push_back({.file = file, .entry = "digitCount", .parameters = parameters});
        plan.passes.push_back({.file = file,
                               .entry = "digitTable",
                               .parameters = parameters,
                               .invocations = format.colorChannels()});
    }
    plan.passes.push_back({.file = file, .entry = "tablePoint"});
    plan.tableWords =
        channelWords * static_cast<std::size_t>(divideRoundingUp(format.channels, 4) * 4);
}

void planStretch(Planning& step) {
    const std::array percents{step.number("low"), step.number("high")};
    const std::array fractions{percents[0] / 100, percents[1] / 100};
    if (fractions[0] >= fractions[1]) {
        throw UsageError(fmt::format("stretch: low is {} and high is {}; give a low percentile "
                                     "that is under the high one",
                                     percents[0], percents[1]));
    }
    const ImageFormat format = step.input();
    FilterPlan plan = stretchPlan(format, {});
    gatherOnDevice(plan, fractions);
    // A GPU comes here only with missing samples, which the host alone knows.
    plan.fit = [=](device::Device& device, const device::Frame& input) {
        Image scratch;
        const std::array<const SpanMask*, 1> everywhere{};
        return stretchPlan(
            format, cpu::tally(device.pixels(input, scratch), everywhere, fractions, device.pool())
                        .front());
    };
    plan.fitInTiles = [=](const Survey& input) {
        return stretchPlan(format, input.percentiles(percents));
    };
    step.add(std::move(plan));
}

} // namespace

Definition stretchFilter() {
    return {.name = "stretch",
            .summary = "Spreads each channel from 0 to full scale, between two of its percentiles",
            .group = Group::Tone,
            .words = "auto contrast levels normalize normalise percentile rescale enhance",
            .parameters = {{.name = "low",
                            .help = "the percentile that becomes 0",
                            .defaultValue = 0.1,
                            .max = 100,
                            .sliderMax = 20},
                           {.name = "high",
                            .help = "the percentile that becomes full scale",
                            .defaultValue = 99.9,
                            .max = 100,
                            .sliderMin = 80,
                            .sliderMax = 100}},
            .example = "low=2,high=98",
            .tolerance = 1,
            .plan = planStretch};
}

} // namespace txs::filters
#endif
