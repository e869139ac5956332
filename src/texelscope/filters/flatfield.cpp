#include <cmath>
#include <mutex>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/survey.hpp"
#include "core/windows.hpp"
#include "cpu/device.hpp"
#include "filters/built_in.hpp"
#include "filters/point_plans.hpp"
#define HWY_TARGET_INCLUDE "filters/flatfield.cpp"
#include <hwy/foreach_target.h>

#include "cpu/point_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// The parameters are each channel's mean, over and over.
void findGain(const cpu::Run& run) {
    const float* means = run.parameters.data();
    const auto channels = static_cast<std::size_t>(run.format.channels);
    const std::size_t step = lanes<float> % channels;
    std::size_t channel = 0;
    mapFloats<float, float>(run, [&](Floats light, const auto&) HWY_ATTR {
        const Floats gain = load(means + channel) / light;
        channel += channel + step < channels ? step : step - channels;
        return gain;
    });
}

/// The further inputs are the gain, and perhaps the dark frame.
template <typename T> void applyGain(const cpu::Run& run) {
    withOthersAsFloats<T, T>(run, [](const cpu::Run& part, const auto& others) HWY_ATTR {
        mapFloats<T, T>(
            part, [gain = others[0], dark = others[1]](Floats samples, const auto& fetch) HWY_ATTR {
                return (dark != nullptr ? samples - fetch(dark) : samples) * fetch(gain);
            });
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

FilterPlan gainPlan(const StepInput& light, const Statistics& figures) {
    constexpr std::size_t mostLanes = 16;
    std::vector<float> means(figures.size() + mostLanes);
    for (std::size_t lane = 0; lane < means.size(); ++lane) {
        means[lane] = static_cast<float>(figures[lane % figures.size()].mean());
    }
    return pointPlan({light}, {.point = TXS_DISPATCH(findGain), .parameters = means},
                     {.file = "filter/flatfield.glsl", .entry = "gainPoint", .parameters = means});
}

/// Gives `add` the plans for mean(flat - dark) / (flat - dark). It gives back each one's result.
template <typename Add>
StepInput planGain(const StepInput& flat, const std::optional<StepInput>& dark, const Add& add) {
    StepInput light =
        flat.format.type == SampleType::F32 ? flat : add(convertPlan(flat, SampleType::F32, true));
    if (dark) {
        light = add(arithmeticPlan(Arithmetic::Subtract, light, *dark));
    }
    FilterPlan plan = gainPlan(light, Statistics(static_cast<std::size_t>(light.format.channels)));
    plan.fit = [light](device::Device& device, const device::Frame& frame) {
        return gainPlan(light, device.measure(frame, Detail::SumOnly).get());
    };
    plan.fitInTiles = [light](const Survey& input) { return gainPlan(light, input.sums()); };
    return add(std::move(plan));
}

using SharedImage = std::shared_ptr<const StepImage>;

/// With NaN for its missing samples, which the mean leaves out.
StepInput withoutMissing(SharedImage image) {
    if (image->windows) {
        Windows floats = *image->windows;
        floats.read = [stored = image->windows](const Rect& area, Image& into) {
            MissingSamples missing = stored->read(area, into);
            into = missing.asFloats(into.view());
            return missing;
        };
        image = inWindows(image->pixels.format.retyped(SampleType::F32), std::move(floats));
    } else if (!image->missing.empty()) {
        const auto floats = std::make_shared<Image>(image->missing.asFloats(image->pixels));
        image = std::make_shared<StepImage>(StepImage{floats->view(), image->missing, floats});
    }
    return {.format = image->pixels.format, .image = image};
}

SharedImage computeGain(const SharedImage& flat, const SharedImage& dark) {
    std::vector<FilterPlan> plans;
    const StepInput input = withoutMissing(flat);
    planGain({.format = input.format}, dark ? std::optional(withoutMissing(dark)) : std::nullopt,
             [&](FilterPlan plan) {
                 const ImageFormat format = plans.emplace_back(std::move(plan)).output;
                 return StepInput{.format = format, .result = plans.size()};
             });
    cpu::Device device({.threads = 1});
    const auto gain = std::make_shared<Image>(plans.back().output);
    device.filter(device.import(input.image->pixels), plans, Stage::Compute,
                  cpu::Device::wrap(gain->view(), {}));
    return std::make_shared<StepImage>(StepImage{gain->view(), flat->missing, gain});
}

/// A chain is planned for each frame, so the gain is kept for as long as its images are.
SharedImage gainOf(const SharedImage& flat, const SharedImage& dark) {
    struct Kept {
        std::weak_ptr<const StepImage> flat;
        std::weak_ptr<const StepImage> dark;
        bool hasDark = false;
        SharedImage gain;
    };
    static std::mutex mutex;
    static std::vector<Kept> kept;
    const std::scoped_lock lock(mutex);
    std::erase_if(kept, [](const Kept& old) {
        return old.flat.expired() || (old.hasDark && old.dark.expired());
    });
    for (const Kept& known : kept) {
        if (known.flat.lock() == flat && known.hasDark == (dark != nullptr) &&
            known.dark.lock() == dark) {
            return known.gain;
        }
    }
    return kept.emplace_back(Kept{flat, dark, dark != nullptr, computeGain(flat, dark)}).gain;
}

void planFlatfield(Planning& step) {
    const StepInput own = step.latest();
    const StepInput flat = step.matchingImage("with");
    std::optional<StepInput> dark;
    if (step.has("dark")) {
        dark = inKernelType(step, step.matchingImage("dark", own.format));
        if (dark->format.colorChannels() > flat.format.colorChannels()) {
            throw Error(fmt::format("flatfield: dark is {}, and with is {}; give dark no more "
                                    "channels than with has",
                                    describe(dark->format), describe(flat.format)));
        }
    }
    std::vector inputs{own};
    const auto add = [&](FilterPlan plan) {
        step.add(std::move(plan));
        return step.latest();
    };
    if (!flat.image || (dark && !dark->image)) {
        inputs.push_back(planGain(flat, dark, add));
    } else if (flat.image->windows || (dark && dark->image->windows)) {
        inputs.push_back(planGain(withoutMissing(flat.image),
                                  dark ? std::optional(withoutMissing(dark->image)) : std::nullopt,
                                  add));
    } else {
        const SharedImage gain = gainOf(flat.image, dark ? dark->image : nullptr);
        inputs.push_back({.format = gain->pixels.format, .image = gain});
    }
    if (dark) {
        inputs.push_back(*dark);
    }
    step.add(pointPlan(
        std::move(inputs), {.point = TXS_DISPATCH_FOR(own.format.type, applyGain)},
        {.file = "filter/flatfield.glsl", .entry = dark ? "darkAndFlatPoint" : "flatPoint"}));
}

} // namespace

Definition flatfieldFilter() {
    return {.name = "flatfield",
            .summary =
                "Evens out the light, as (sample - dark) * mean(with - dark) / (with - dark)",
            .group = Group::Combine,
            .words = "flat field illumination shading vignette vignetting correction dark",
            .parameters = {{.name = "with",
                            .help = "an image of an empty, lit field",
                            .kind = Parameter::Kind::Image},
                           {.name = "dark",
                            .help = "an image taken with no light, or else 0",
                            .kind = Parameter::Kind::Image,
                            .optional = true}},
            .example = "with=input",
            .tolerance = 1,
            .plan = planFlatfield};
}

} // namespace txs::filters
#endif
