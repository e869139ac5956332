// `convert` and `normalize`, which both take samples to another scale.

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "filters/built_in.hpp"
#include "filters/point_plans.hpp"
#define HWY_TARGET_INCLUDE "filters/convert.cpp"
#include <hwy/foreach_target.h>

#include "cpu/point_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// Whole vectors of pixels, unless alpha has another factor. Gives how many pixels it did.
template <typename In> std::size_t narrowToBytes(const cpu::Run& run) {
    const float factor = run.parameters[0];
    const In* input = static_cast<const In*>(run.input);
    auto* output = static_cast<std::uint8_t*>(run.output);
    const auto channels = static_cast<std::size_t>(run.format.channels);
    const std::size_t pixels = factor == 1 && run.format.hasAlpha()
                                   ? 0
                                   : run.pixels / lanes<std::uint8_t> * lanes<std::uint8_t>;
    const std::size_t lead = run.lead;
    const auto words = [&](const In* from) HWY_ATTR {
        prefetch(from, lead);
        if constexpr (isFloat<In>) {
            const auto half = [&](const In* at) HWY_ATTR {
                return as<std::uint16_t>(clampedFor<std::uint8_t>(load(at) * all(factor)) +
                                         all(roundingBias));
            };
            return as<std::uint8_t>(
                hn::ConcatEven(Tag<std::uint16_t>(), half(from + lanes<float>), half(from)));
        } else {
            // This is a division by 257, rounded.
            const Vec<In> raised = hn::SaturatedAdd(load(from), all<In>(128));
            return as<std::uint8_t>(factor == 1
                                        ? hn::Min(load(from), all<In>(255))
                                        : hn::ShiftRight<8>(raised - hn::ShiftRight<8>(raised)));
        }
    };
    for (std::size_t i = 0; i < pixels * channels; i += lanes<std::uint8_t>) {
        store(hn::ConcatEven(Tag<std::uint8_t>(), words(input + i + lanes<std::uint16_t>),
                             words(input + i)),
              output + i);
    }
    return pixels;
}

/// The factor is the sum of the two parameters.
template <typename In, typename Out> void convertRun(const cpu::Run& whole) {
    cpu::Run run = whole;
    if constexpr (sizeof(In) > 1 && sizeof(Out) == 1) {
        const std::size_t done = narrowToBytes<In>(run);
        const std::size_t samples = done * static_cast<std::size_t>(run.format.channels);
        run.input = static_cast<const In*>(run.input) + samples;
        run.output = static_cast<Out*>(run.output) + samples;
        run.pixels -= done;
    }
    if constexpr (std::is_same_v<In, Out>) {
        std::memmove(run.output, run.input, run.pixels * run.format.pixelBytes());
    } else {
        mapFloats<In, Out>(run, [most = run.parameters[0],
                                 rest = run.parameters[1]](Floats samples, const auto&) HWY_ATTR {
            return isFloat<Out> ? hn::MulAdd(samples, all(most), samples * all(rest))
                                : samples * all(most);
        });
    }
}

template <typename In> cpu::PointKernel converterTo(SampleType type) {
    return withSampleType(type, []<typename Out>(Out) { return &convertRun<In, Out>; });
}

/// For as many vectors as there are channels: one of what is taken off, and one of factors.
std::vector<float> laneTerms(std::span<const float> channelTerms) {
    const std::size_t channels = channelTerms.size() / 2;
    std::vector<float> terms(2 * channels * lanes<float>);
    for (std::size_t sample = 0; sample < channels * lanes<float>; ++sample) {
        const std::size_t at = 2 * sample - sample % lanes<float>;
        terms[at] = channelTerms[sample % channels * 2];
        terms[at + lanes<float>] = channelTerms[sample % channels * 2 + 1];
    }
    return terms;
}

template <typename T> void normalize(const cpu::Run& run) {
    const float* first = run.parameters.data();
    const float* last = first + run.parameters.size() - 2 * lanes<float>;
    const float* next = first;
    mapFloats<T, float>(run, [first, last, &next](Floats samples, const auto&) HWY_ATTR {
        const float* terms = next;
        next = next == last ? first : next + 2 * lanes<float>;
        return (samples - load(terms)) * load(terms + lanes<float>);
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

/// A sample v becomes (v - offset) * factor.
struct Rescaling {
    double offset = 0;
    double factor = 1;
};

/// For samples of no kernel type, which only the CPU reads. There is a Rescaling for each colour.
FilterPlan rescaleInDoubles(const StepInput& input, SampleType type, std::vector<Rescaling> each) {
    if (input.format.hasAlpha()) {
        each.push_back({0, fullScale(type) / static_cast<double>(opaqueAlpha(input.format.type))});
    }
    const auto kernel = [each = std::move(each)](std::span<const cpu::Patch> inputs,
                                                 const Rect& area, MutableImageView output) {
        Image row(output.format.resized({area.width, 1}).retyped(SampleType::F64));
        for (int y = 0; y < area.height; ++y) {
            convertSamples(inputs.front().at({area.x, area.y + y, area.width, 1}), row.view());
            auto own = each.begin();
            for (double& sample : row.samples<double>()) {
                sample = (sample - own->offset) * own->factor;
                own = own + 1 == each.end() ? each.begin() : own + 1;
            }
            convertSamples(row.view(), output.crop({0, y, area.width, 1}));
        }
    };
    return {.output = input.format.retyped(type),
            .cpu = std::make_shared<cpu::Step>(cpu::Step{.area = kernel}),
            .inputs = {input}};
}

std::vector<double> forEachColor(const Planning& step, const std::string& key) {
    const auto colors = static_cast<std::size_t>(step.input().colorChannels());
    std::vector<double> values = step.list(key);
    if (values.size() != 1 && values.size() != colors) {
        throw Error(fmt::format("normalize: {} values of {} do not suit a {} image; give one, or "
                                "one for each colour channel",
                                values.size(), key, describe(step.input())));
    }
    values.resize(colors, double{values.front()});
    return values;
}

void planNormalize(Planning& step) {
    const ImageFormat input = step.input();
    const double full = fullScale(input.type);
    const std::vector<double> means = forEachColor(step, "mean");
    const std::vector<double> deviations = forEachColor(step, "std");
    std::vector<Rescaling> each;
    std::vector<float> terms;
    for (std::size_t color = 0; color < means.size(); ++color) {
        each.push_back({means[color] * full, 1 / (deviations[color] * full)});
        terms.insert(terms.end(), {static_cast<float>(each.back().offset),
                                   static_cast<float>(each.back().factor)});
    }
    if (!isKernelType(input.type)) {
        step.add(rescaleInDoubles(step.latest(), SampleType::F32, std::move(each)));
        return;
    }
    terms.resize(2 * static_cast<std::size_t>(input.channels));
    cpu::Step kernel{.point = TXS_DISPATCH_FOR(input.type, normalize),
                     .parameters = TXS_DISPATCH(laneTerms)(terms)};
    // A GPU reads four channels at a time.
    terms.resize(terms.size() + 6);
    FilterPlan plan = pointPlan(
        {step.latest()}, std::move(kernel),
        {.file = "filter/convert.glsl", .entry = "normalizePoint", .parameters = std::move(terms)});
    plan.output.type = SampleType::F32;
    step.add(std::move(plan));
}

} // namespace

FilterPlan convertPlan(const StepInput& input, SampleType type, bool keepValues) {
    const SampleType from = input.format.type;
    const double factor = keepValues ? 1 : fullScale(type) / fullScale(from);
    if (!isKernelType(from)) {
        const auto colors = static_cast<std::size_t>(input.format.colorChannels());
        return rescaleInDoubles(input, type, std::vector(colors, Rescaling{0, factor}));
    }
    // The product with the first part is exact, so the sum is rounded as a division would be.
    const double most = type == SampleType::F32 ? std::floor(factor * 0x1p16) * 0x1p-16 : factor;
    const std::vector parts{static_cast<float>(most), static_cast<float>(factor - most)};
    FilterPlan plan = pointPlan(
        {input}, {.point = TXS_DISPATCH_FOR(from, converterTo)(type), .parameters = parts},
        {.file = "filter/convert.glsl", .entry = "convertPoint", .parameters = parts});
    plan.output.type = type;
    return plan;
}

Definition convertFilter() {
    return {.name = "convert",
            .summary = "Changes the sample type",
            .group = Group::Color,
            .words = "type bit depth cast dtype float 8-bit 16-bit",
            .parameters = {{.name = "type",
                            .help = "of the result's samples",
                            .kind = Parameter::Kind::Choice,
                            .choices = {"u8", "u16", "f32"}},
                           {.name = "values",
                            .help = "1 keeps the values; 0 takes full scale to full scale",
                            .defaultValue = 0,
                            .whole = true}},
            .example = "type=f32",
            .symmetric = true,
            .anyType = true,
            .plan = [](Planning& step) {
                step.add(convertPlan(step.latest(), *parseSampleType(step.choice("type")),
                                     step.whole("values") != 0));
            }};
}

Definition normalizeFilter() {
    return {.name = "normalize",
            .summary = "Gives (sample / full scale - mean) / std, as f32",
            .group = Group::Tone,
            .words = "normalise standardize standardise imagenet tensor z-score",
            .parameters = {{.name = "mean",
                            .help = "a share of full scale: one, or one for each colour channel",
                            .kind = Parameter::Kind::List,
                            .defaultValue = 0,
                            .min = -1e18,
                            .max = 1e18},
                           {.name = "std",
                            .help = "likewise",
                            .kind = Parameter::Kind::List,
                            .min = 1e-18,
                            .max = 1e18,
                            .sliderMin = 0.01}},
            .example = "mean=0.45,std=0.225",
            .tolerance = 1,
            .anyType = true,
            .plan = planNormalize};
}

} // namespace txs::filters
#endif
