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
/// Enough independent sums to hide the latency of an addition.
constexpr std::size_t vectorsAtOnce = 4;

/// Sums the taps in the shader's order, where `tap(k)` is the row or column at offset k.
template <typename Tap, typename Finish>
HWY_INLINE void convolve(const cpu::Strip& strip, const Tap& tap, const Finish& finish) {
    const float* weights = strip.parameters.data() + firstWeight;
    const auto radius = static_cast<std::ptrdiff_t>(strip.radius);
    const std::size_t samples = strip.samples;
    for (std::size_t i = 0; i < samples; i += vectorsAtOnce * lanes<float>) {
        Floats sums[vectorsAtOnce];
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < vectorsAtOnce; ++v) {
            sums[v] = all(weights[0]) * load(tap(0) + i + v * lanes<float>);
        }
        for (std::ptrdiff_t k = 1; k <= radius; ++k) {
            const Floats weight = all(weights[k]);
            const float* before = tap(-k) + i;
            const float* after = tap(k) + i;
            HWY_UNROLL(4)
            for (std::size_t v = 0; v < vectorsAtOnce; ++v) {
                sums[v] = sums[v] + weight * (load(before + v * lanes<float>) +
                                              load(after + v * lanes<float>));
            }
        }
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < vectorsAtOnce; ++v) {
            finish(sums[v], i + v * lanes<float>);
        }
    }
}

template <typename T> void blurAlong(const cpu::Strip& strip, const void* padded, void* kept) {
    const std::size_t margin = strip.radius * strip.channels;
    const auto* row = static_cast<const float*>(padded);
    if constexpr (!isFloat<T>) {
        float* floats = strip.scratch;
        for (std::size_t i = 0, end = strip.samples + 2 * margin; i < end; i += lanes<float>) {
            store(loadFloats(static_cast<const T*>(padded) + i), floats + i);
        }
        row = floats;
    }
    const auto channels = static_cast<std::ptrdiff_t>(strip.channels);
    convolve(
        strip, [=](std::ptrdiff_t k) { return row + margin + k * channels; },
        [=](Floats blur, std::size_t i) HWY_ATTR { store(blur, static_cast<float*>(kept) + i); });
}

template <typename T, bool Sharpen>
void finishRow(const cpu::Strip& strip, const void* const* kept, const T* original, T* output) {
    const void* const* middle = kept + strip.radius;
    const float amount = strip.parameters[1];
    convolve(
        strip, [=](std::ptrdiff_t k) { return static_cast<const float*>(middle[k]); },
        [=](Floats value, std::size_t i) HWY_ATTR {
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

/// From the centre outwards. With their mirror images they sum to 1.
std::vector<float> gaussianWeights(double sigma, int radius) {
    std::vector<double> heights;
    for (int offset = 0; offset <= radius; ++offset) {
        heights.push_back(std::exp(-0.5 * (offset / sigma) * (offset / sigma)));
    }
    const double total = 2 * std::accumulate(heights.begin(), heights.end(), 0.0) - heights[0];
    std::vector<float> weights(heights.size());
    std::transform(heights.begin(), heights.end(), weights.begin(),
                   [total](double height) { return static_cast<float>(height / total); });
    return weights;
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

FilterPlan blurPlan(const FilterStep& step, const ImageFormat& input, std::optional<float> amount) {
    const double sigma = step.values.at("sigma");
    const auto radius = static_cast<int>(std::ceil(3 * sigma));
    std::vector<float> parameters = gaussianWeights(sigma, radius);
    parameters.insert(parameters.begin(), {static_cast<float>(radius), amount.value_or(0)});
    const auto pass = [&](const std::string& defines) {
        return ShaderPass{"filter/gaussian.glsl", defines, parameters};
    };
    const std::string across = "#define ACROSS_ROWS\n";
    return {
        .name = step.name,
        .output = input,
        .reach = radius,
        .passes = {pass(""), pass(amount ? across + "#define SHARPEN\n" : across)},
        .cpu = cpu::windowFilter({.radius = radius,
                                  .keptBytesPerSample = sizeof(float),
                                  .alongRow = TXS_DISPATCH_FOR(input.type, blurAlong),
                                  .acrossRows = amount ? TXS_DISPATCH_FOR(input.type, sharpenAcross)
                                                       : TXS_DISPATCH_FOR(input.type, blurAcross),
                                  .parameters = parameters})};
}

Definition gaussianFilter() {
    return {.name = "gaussian",
            .summary = "Blurs with a Gaussian, out to 3 sigma",
            .parameters = {sigmaParameter()},
            .tolerance = 1,
            .symmetric = true,
            .plan = [](const FilterStep& step, const ImageFormat& input) {
                return blurPlan(step, input, std::nullopt);
            }};
}

} // namespace txs::filters
#endif
