// The Laplacian of the blur is the blur along one axis of its second difference along the other,
// summed over both ways. The differences are taken of the weights, in doubles, so sigma² magnifies
// no rounding. Their weights sum to 0, and are applied to distances from the middle, so flat is 0.

#include "filters/point_plans.hpp"
#include "filters/windows.hpp"
#define HWY_TARGET_INCLUDE "filters/laplace.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

constexpr std::size_t laplaceVectors = 4;

/// Keeps two planes: the blur, and its second difference. The parameters are as laplace.glsl's.
void laplaceAlong(const cpu::Strip& strip, const void* padded, void* kept) {
    const std::size_t radius = strip.radius;
    const std::size_t channels = strip.channels;
    const std::size_t samples = strip.samples;
    const float* weights = strip.parameters.data();
    const float* middle = static_cast<const float*>(padded) + radius * channels;
    auto* planes = static_cast<float*>(kept);
    for (std::size_t i = 0; i < samples; i += laplaceVectors * lanes<float>) {
        Floats twice[laplaceVectors];
        Floats blurs[laplaceVectors];
        Floats bends[laplaceVectors];
        const float* at = middle + i;
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < laplaceVectors; ++v) {
            prefetch(strip.laterInput, (i + v * lanes<float>)*sizeof(float));
            blurs[v] = load(at + v * lanes<float>);
            twice[v] = blurs[v] + blurs[v];
            bends[v] = all(0.0F);
        }
        const auto apart = [&](std::size_t k, std::size_t v) HWY_ATTR {
            const float* own = at + v * lanes<float>;
            return load(own - k * channels) + load(own + k * channels) - twice[v];
        };
        for (std::size_t k = 1; k < radius; ++k) {
            HWY_UNROLL(4)
            for (std::size_t v = 0; v < laplaceVectors; ++v) {
                const Floats pair = apart(k, v);
                blurs[v] = hn::MulAdd(all(weights[2 * k]), pair, blurs[v]);
                bends[v] = hn::MulAdd(all(weights[2 * k + 1]), pair, bends[v]);
            }
        }
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < laplaceVectors; ++v) {
            store(blurs[v], planes + i + v * lanes<float>);
            store(hn::MulAdd(all(weights[2 * radius + 1]), apart(radius, v), bends[v]),
                  planes + samples + i + v * lanes<float>);
        }
    }
}

void laplaceAcross(const cpu::Strip& strip, const void* const* kept, const void* /*original*/,
                   void* output) {
    const std::size_t radius = strip.radius;
    const std::size_t samples = strip.samples;
    const float* weights = strip.parameters.data();
    for (std::size_t i = 0; i < samples; i += laplaceVectors * lanes<float>) {
        const auto tap = [&](std::size_t row, std::size_t v, std::size_t plane) HWY_ATTR {
            return load(static_cast<const float*>(kept[row]) + plane + i + v * lanes<float>);
        };
        const auto pair = [&](std::size_t k, std::size_t v, std::size_t plane) HWY_ATTR {
            return tap(radius - k, v, plane) + tap(radius + k, v, plane);
        };
        Floats twice[laplaceVectors];
        Floats down[laplaceVectors];
        Floats along[laplaceVectors];
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < laplaceVectors; ++v) {
            twice[v] = pair(0, v, 0);
            down[v] = all(weights[2 * radius + 1]) * (pair(radius, v, 0) - twice[v]);
            along[v] = all(weights[0]) * tap(radius, v, samples);
        }
        for (std::size_t k = 1; k < radius; ++k) {
            HWY_UNROLL(4)
            for (std::size_t v = 0; v < laplaceVectors; ++v) {
                down[v] = hn::MulAdd(all(weights[2 * k + 1]), pair(k, v, 0) - twice[v], down[v]);
                along[v] = hn::MulAdd(all(weights[2 * k]), pair(k, v, samples), along[v]);
            }
        }
        HWY_UNROLL(4)
        for (std::size_t v = 0; v < laplaceVectors; ++v) {
            prefetch(strip.laterOutput, (i + v * lanes<float>)*sizeof(float));
            // Next to an infinity there is no telling the sign, and this makes it NaN.
            const Floats sum = down[v] + along[v];
            store(hn::MulAdd(sum, all(0.0F), sum),
                  static_cast<float*>(output) + i + v * lanes<float>);
        }
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

void planLaplace(Planning& step) {
    if (step.input().type != SampleType::F32) {
        step.add(convertPlan(step.latest(), SampleType::F32, true));
    }
    const double sigma = step.number("sigma");
    std::vector<double> blur = gaussianWeights(sigma);
    const std::size_t radius = blur.size();
    blur.resize(radius + 2);
    std::vector<float> weights{static_cast<float>(blur[0]), 0};
    for (std::size_t k = 1; k <= radius; ++k) {
        const double bend = -sigma * sigma * (blur[k - 1] - 2 * blur[k] + blur[k + 1]);
        weights.insert(weights.end(), {static_cast<float>(blur[k]), static_cast<float>(bend)});
    }
    const char* file = "filter/laplace.glsl";
    FilterPlan plan = planOverWindow(
        step, static_cast<int>(radius),
        cpu::windowFilter({static_cast<int>(radius), 2 * sizeof(float), TXS_DISPATCH(laplaceAlong),
                           TXS_DISPATCH(laplaceAcross), weights}),
        {{file, "blurPixel", weights},
         {file, "bendPixel", weights},
         {.file = file, .entry = "acrossPixel", .parameters = weights, .reads = {0}}});
    plan.keepsAlpha = true;
    step.add(std::move(plan));
}

} // namespace

Definition laplaceFilter() {
    return {
        .name = "laplace",
        .summary =
            "Peaks on bright spots: the Laplacian of a Gaussian, times minus sigma squared, as f32",
        .group = Group::Detail,
        .words = "log laplacian blob spots edges mexican hat focus",
        .parameters = {sigmaParameter()},
        .example = "sigma=2",
        .tolerance = 1,
        .symmetric = true,
        .plan = planLaplace};
}

} // namespace txs::filters
#endif
