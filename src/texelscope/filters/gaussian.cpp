#include <cmath>
#include <numeric>

#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/gaussian.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// The parameters are those of gaussian.glsl: the radius, the amount, and then the weights.
constexpr std::size_t firstWeight = 2;

/// Up to this radius a u8 blur is done in 16-bit fixed point, at twice the speed. The result is
/// then off by under a quarter of a level before it is rounded, and mostly by about a hundredth.
constexpr int largestFixedRadius = 18;
constexpr int fractionBits = 7;
using Fixed = std::uint16_t;

/// Sums the taps in the shader's order, where `tap(k)` is the row or column at offset k.
/// `weigh(k, pair)` weighs the sum of the taps at -k and k.
template <typename T, typename Tap, typename Weigh, typename Finish>
HWY_INLINE void convolve(const cpu::Strip& strip, const Tap& tap, const Weigh& weigh,
                         const Finish& finish) {
    // Enough independent sums to hide the latency of an addition.
    constexpr std::size_t vectors = std::min<std::size_t>(4, 64 / lanes<T>);
    const auto radius = static_cast<std::ptrdiff_t>(strip.radius);
    const std::size_t samples = strip.samples;
    for (std::size_t i = 0; i < samples; i += vectors * lanes<T>) {
        Vec<T> sums[vectors];
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < vectors; ++v) {
            sums[v] = weigh(0, load(tap(0) + i + v * lanes<T>));
        }
        for (std::ptrdiff_t k = 1; k <= radius; ++k) {
            const T* before = tap(-k) + i;
            const T* after = tap(k) + i;
            HWY_UNROLL(4)
            for (std::size_t v = 0; v < vectors; ++v) {
                sums[v] =
                    sums[v] + weigh(k, load(before + v * lanes<T>) + load(after + v * lanes<T>));
            }
        }
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < vectors; ++v) {
            finish(sums[v], i + v * lanes<T>);
        }
    }
}

template <typename Tap, typename Finish>
HWY_INLINE void convolveFloats(const cpu::Strip& strip, const Tap& tap, const Finish& finish) {
    const float* weights = strip.parameters.data() + firstWeight;
    convolve<float>(
        strip, tap, [=](std::ptrdiff_t k, Floats taps) HWY_ATTR { return all(weights[k]) * taps; },
        finish);
}

HWY_INLINE Vec<Fixed> fixedWeight(const cpu::Strip& strip, std::size_t k) {
    const float scaled = strip.parameters[firstWeight + k] * 65536 + 0.5F;
    return all(static_cast<Fixed>(std::min(scaled, 65535.0F)));
}

template <std::size_t Radius> struct FixedWeights {
    HWY_INLINE explicit FixedWeights(const cpu::Strip& strip) {
        HWY_UNROLL(8)
        for (std::size_t k = 0; k <= Radius; ++k) {
            at[k] = fixedWeight(strip, k);
        }
    }

    Vec<Fixed> at[Radius + 1];
};

/// Half a level, and the half unit that each product of both passes loses on average.
constexpr Fixed fixedRounding(std::size_t radius) {
    return static_cast<Fixed>((1U << (fractionBits - 1)) + radius + 1);
}

/// With a `Radius` that is not 0, the weights and the taps' addresses stay in registers.
template <std::size_t Radius, typename Tap, typename Finish>
HWY_INLINE void convolveFixed(const cpu::Strip& strip, const Tap& tap, const Finish& finish) {
    if constexpr (Radius == 0) {
        Vec<Fixed> weights[largestFixedRadius + 1];
        for (std::size_t k = 0; k <= strip.radius; ++k) {
            weights[k] = fixedWeight(strip, k);
        }
        convolve<Fixed>(
            strip, tap,
            [&](std::ptrdiff_t k, Vec<Fixed> taps)
                HWY_ATTR { return hn::MulHigh(weights[k], taps); },
            finish);
    } else {
        const FixedWeights<Radius> weights(strip);
        const Fixed* before[Radius + 1];
        const Fixed* after[Radius + 1];
        HWY_UNROLL(8)
        for (std::size_t k = 0; k <= Radius; ++k) {
            before[k] = tap(-static_cast<std::ptrdiff_t>(k));
            after[k] = tap(static_cast<std::ptrdiff_t>(k));
        }
        for (std::size_t i = 0, end = strip.samples; i < end; i += lanes<Fixed>) {
            Vec<Fixed> sum = hn::MulHigh(weights.at[0], load(before[0] + i));
            HWY_UNROLL(8)
            for (std::size_t k = 1; k <= Radius; ++k) {
                sum = sum + hn::MulHigh(weights.at[k], load(before[k] + i) + load(after[k] + i));
            }
            finish(sum, i);
        }
    }
}

template <std::size_t Radius>
void fixedAlong(const cpu::Strip& strip, const void* padded, void* kept) {
    const std::size_t margin = strip.radius * strip.channels;
    const auto* bytes = static_cast<const std::uint8_t*>(padded);
    auto* row = static_cast<Fixed*>(strip.scratch);
    for (std::size_t i = 0, end = strip.samples + 2 * margin; i < end; i += lanes<Fixed>) {
        const auto samples = hn::LoadU(hn::Rebind<std::uint8_t, Tag<Fixed>>(), bytes + i);
        store(hn::ShiftLeft<fractionBits>(hn::PromoteTo(Tag<Fixed>(), samples)), row + i);
    }
    const auto channels = static_cast<std::ptrdiff_t>(strip.channels);
    const void* later = strip.laterInput;
    convolveFixed<Radius>(
        strip, [=](std::ptrdiff_t k) { return row + margin + k * channels; },
        [=](Vec<Fixed> blur, std::size_t i) HWY_ATTR {
            prefetch(later, i);
            store(blur, static_cast<Fixed*>(kept) + i);
        });
}

template <std::size_t Radius>
void fixedAcross(const cpu::Strip& strip, const void* const* kept, const void* /*original*/,
                 void* output) {
    const void* const* middle = kept + strip.radius;
    const void* later = strip.laterOutput;
    const Fixed rounding = fixedRounding(strip.radius);
    const hn::Rebind<std::uint8_t, Tag<Fixed>> narrow;
    convolveFixed<Radius>(
        strip, [=](std::ptrdiff_t k) { return static_cast<const Fixed*>(middle[k]); },
        [=](Vec<Fixed> blur, std::size_t i) HWY_ATTR {
            prefetch(later, i);
            const auto whole = as<std::int16_t>(hn::ShiftRight<fractionBits>(blur + all(rounding)));
            hn::StoreU(hn::DemoteTo(narrow, whole), narrow, static_cast<std::uint8_t*>(output) + i);
        });
}

// Grey is kept as a vector of even pixels and then one of odd pixels. Both are made from the same
// loads, and neither needs a shuffle.

template <std::size_t Radius>
void greyAlong(const cpu::Strip& strip, const void* padded, void* kept) {
    const std::size_t pairs = strip.samples / 2;
    const auto* bytes = static_cast<const std::uint8_t*>(padded);
    auto* evens = static_cast<Fixed*>(strip.scratch);
    Fixed* odds = evens + pairs + 64;
    for (std::size_t i = 0; i < pairs + Radius; i += lanes<Fixed>) {
        const auto both = as<Fixed>(load(bytes + 2 * i));
        store(hn::ShiftRight<8 - fractionBits>(hn::ShiftLeft<8>(both)), evens + i);
        store(hn::ShiftLeft<fractionBits>(hn::ShiftRight<8>(both)), odds + i);
    }
    const FixedWeights<Radius> weights(strip);
    const void* later = strip.laterInput;
    for (std::size_t i = 0; i < pairs; i += lanes<Fixed>) {
        prefetch(later, 2 * i);
        const auto tap = [=](std::size_t x)
                             HWY_ATTR { return load((x % 2 == 0 ? evens : odds) + i + x / 2); };
        Vec<Fixed> inner[2] = {tap(Radius), tap(Radius + 1)};
        Vec<Fixed> even = hn::MulHigh(weights.at[0], inner[0]);
        Vec<Fixed> odd = hn::MulHigh(weights.at[0], inner[1]);
        HWY_UNROLL(8)
        for (std::size_t k = 1; k <= Radius; ++k) {
            const Vec<Fixed> left = tap(Radius - k);
            const Vec<Fixed> right = tap(Radius + 1 + k);
            even = even + hn::MulHigh(weights.at[k], left + inner[1]);
            odd = odd + hn::MulHigh(weights.at[k], inner[0] + right);
            inner[0] = left;
            inner[1] = right;
        }
        store(even, static_cast<Fixed*>(kept) + 2 * i);
        store(odd, static_cast<Fixed*>(kept) + 2 * i + lanes<Fixed>);
    }
}

template <std::size_t Radius>
void greyAcross(const cpu::Strip& strip, const void* const* kept, const void* /*original*/,
                void* output) {
    const FixedWeights<Radius> weights(strip);
    const Fixed* rows[2 * Radius + 1];
    HWY_UNROLL(16)
    for (std::size_t y = 0; y <= 2 * Radius; ++y) {
        rows[y] = static_cast<const Fixed*>(kept[y]);
    }
    const auto blur = [&](std::size_t i) HWY_ATTR {
        Vec<Fixed> sum =
            all(fixedRounding(Radius)) + hn::MulHigh(weights.at[0], load(rows[Radius] + i));
        HWY_UNROLL(8)
        for (std::size_t k = 1; k <= Radius; ++k) {
            sum = sum + hn::MulHigh(weights.at[k],
                                    load(rows[Radius - k] + i) + load(rows[Radius + k] + i));
        }
        return hn::ShiftRight<fractionBits>(sum);
    };
    const void* later = strip.laterOutput;
    for (std::size_t i = 0, end = strip.samples; i < end; i += 2 * lanes<Fixed>) {
        prefetch(later, i);
        store(as<std::uint8_t>(blur(i) | hn::ShiftLeft<8>(blur(i + lanes<Fixed>))),
              static_cast<std::uint8_t*>(output) + i);
    }
}

template <typename T> void blurAlong(const cpu::Strip& strip, const void* padded, void* kept) {
    const std::size_t margin = strip.radius * strip.channels;
    const auto* row = static_cast<const float*>(padded);
    if constexpr (!isFloat<T>) {
        auto* floats = static_cast<float*>(strip.scratch);
        for (std::size_t i = 0, end = strip.samples + 2 * margin; i < end; i += lanes<float>) {
            store(loadFloats(static_cast<const T*>(padded) + i), floats + i);
        }
        row = floats;
    }
    const auto channels = static_cast<std::ptrdiff_t>(strip.channels);
    const void* later = strip.laterInput;
    convolveFloats(
        strip, [=](std::ptrdiff_t k) { return row + margin + k * channels; },
        [=](Floats blur, std::size_t i) HWY_ATTR {
            prefetch(later, i * sizeof(T));
            store(blur, static_cast<float*>(kept) + i);
        });
}

template <typename T, bool Sharpen>
void finishRow(const cpu::Strip& strip, const void* const* kept, const T* original, T* output) {
    const void* const* middle = kept + strip.radius;
    const void* later = strip.laterOutput;
    const float amount = strip.parameters[1];
    convolveFloats(
        strip, [=](std::ptrdiff_t k) { return static_cast<const float*>(middle[k]); },
        [=](Floats value, std::size_t i) HWY_ATTR {
            prefetch(later, i * sizeof(T));
            if (Sharpen) {
                const Floats sample = loadFloats(original + i);
                value = sample + all(amount) * (sample - value);
            }
            storeFloats(value, output + i);
        });
}

template <typename T>
void blurAcross(const cpu::Strip& strip, const void* const* kept, const void* /*original*/,
                void* output) {
    finishRow<T, false>(strip, kept, nullptr, static_cast<T*>(output));
}

template <typename T>
void sharpenAcross(const cpu::Strip& strip, const void* const* kept, const void* original,
                   void* output) {
    finishRow<T, true>(strip, kept, static_cast<const T*>(original), static_cast<T*>(output));
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

namespace {

template <std::size_t Radius>
cpu::WindowKernel fixedKernel(int radius, bool grey, const std::vector<float>& parameters) {
    if constexpr (Radius > 0) {
        if (grey) {
            return {radius, sizeof(std::uint16_t), TXS_DISPATCH(greyAlong<Radius>),
                    TXS_DISPATCH(greyAcross<Radius>), parameters};
        }
    }
    return {radius, sizeof(std::uint16_t), TXS_DISPATCH(fixedAlong<Radius>),
            TXS_DISPATCH(fixedAcross<Radius>), parameters};
}

cpu::WindowKernel blurKernel(const ImageFormat& format, int radius, bool sharpen,
                             const std::vector<float>& parameters) {
    const SampleType type = format.type;
    const bool grey = format.channels == 1;
    if (type == SampleType::U8 && !sharpen && radius <= HWY_NAMESPACE::largestFixedRadius) {
        // Those of sigma 1, 1.5 and 2.
        return radius == 3   ? fixedKernel<3>(radius, grey, parameters)
               : radius == 5 ? fixedKernel<5>(radius, grey, parameters)
               : radius == 6 ? fixedKernel<6>(radius, grey, parameters)
                             : fixedKernel<0>(radius, grey, parameters);
    }
    return {radius, sizeof(float), TXS_DISPATCH_FOR(type, blurAlong),
            sharpen ? TXS_DISPATCH_FOR(type, sharpenAcross) : TXS_DISPATCH_FOR(type, blurAcross),
            parameters};
}

} // namespace

Parameter sigmaParameter() {
    // The upper limit keeps a shader's loop far from the count at which llvmpipe ends it.
    return {.name = "sigma",
            .help = "the blur's standard deviation, in pixels",
            .min = 0.1,
            .max = 200,
            .sliderMin = 0.1,
            .sliderMax = 20};
}

std::vector<double> gaussianWeights(double sigma) {
    std::vector<double> heights(static_cast<std::size_t>(std::ceil(3 * sigma)) + 1);
    for (std::size_t offset = 0; offset < heights.size(); ++offset) {
        const double distance = static_cast<double>(offset) / sigma;
        heights[offset] = std::exp(-0.5 * distance * distance);
    }
    const double total = 2 * std::accumulate(heights.begin(), heights.end(), 0.0) - heights[0];
    std::ranges::for_each(heights, [total](double& height) { height /= total; });
    return heights;
}

FilterPlan blurPlan(const Planning& step, std::optional<float> amount) {
    const ImageFormat input = step.input();
    const std::vector<double> weights = gaussianWeights(step.number("sigma"));
    const int radius = static_cast<int>(weights.size()) - 1;
    std::vector<float> parameters{static_cast<float>(radius), amount.value_or(0)};
    parameters.insert(parameters.end(), weights.begin(), weights.end());
    const auto pass = [&](const char* entry) {
        return ShaderPass{"filter/gaussian.glsl", entry, parameters};
    };
    cpu::WindowKernel window = blurKernel(input, radius, amount.has_value(), parameters);
    window.keepsAlpha = amount.has_value();
    cpu::Step kernel{.area = cpu::windowFilter(std::move(window))};
    FilterPlan plan{.output = input,
                    .reach = radius,
                    .cpu = std::make_shared<cpu::Step>(std::move(kernel)),
                    .separable = true,
                    .keepsAlpha = amount.has_value()};
    plan.passes.reserve(2);
    plan.passes.push_back(pass("alongPixel"));
    plan.passes.push_back(pass(amount ? "sharpenPixel" : "acrossPixel"));
    return plan;
}

Definition gaussianFilter() {
    return {.name = "gaussian",
            .summary = "Blurs with a Gaussian, out to 3 sigma",
            .group = Group::Smooth,
            .words = "blur smooth soften denoise",
            .parameters = {sigmaParameter()},
            .example = "sigma=2",
            .tolerance = 1,
            .symmetric = true,
            .plan = [](Planning& step) { step.add(blurPlan(step, std::nullopt)); }};
}

} // namespace txs::filters
#endif
