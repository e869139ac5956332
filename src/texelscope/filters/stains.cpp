#include <cmath>

#include "core/error.hpp"
#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/stains.cpp"
#include <hwy/foreach_target.h>

#include "cpu/logarithm.hpp"
#include "cpu/point_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// The first parameter is the least share of full scale. The rest, a row for each colour, take
/// binary logarithms to the stains.
template <typename T> void separateStains(const cpu::Run& run) {
    constexpr std::size_t pixelsInPart = 512;
    const auto channels = static_cast<std::size_t>(run.format.channels);
    const float least = run.parameters[0];
    std::array<float, 9> m;
    std::copy_n(&run.parameters[1], m.size(), m.begin());
    cpu::Run part = run;
    part.bypassCache = false;
    for (std::size_t done = 0; done < run.pixels; done += pixelsInPart) {
        float* pixel = static_cast<float*>(run.output) + done * channels;
        part.input = static_cast<const T*>(run.input) + done * channels;
        part.output = pixel;
        part.pixels = std::min(pixelsInPart, run.pixels - done);
        mapFloats<T, float>(part, [least](Floats samples, const auto&) HWY_ATTR {
            const Floats share = samples * all(1.0F / white<T>);
            const Floats light = hn::IfThenElse(share < all(least), all(least), share);
            return hn::IfThenElse(light < hn::Inf(Tag<float>()), binaryLog(light), light);
        });
        const hn::Full128<float> four;
        const auto row = [&](std::size_t first) HWY_ATTR {
            const float entries[] = {m[first], m[first + 1], m[first + 2], 0};
            return hn::LoadU(four, entries);
        };
        const hn::Vec<decltype(four)> rows[] = {row(0), row(3), row(6)};
        for (const float* end = pixel + part.pixels * channels; pixel != end; pixel += channels) {
            const auto sums = hn::Set(four, pixel[0]) * rows[0] +
                              hn::Set(four, pixel[1]) * rows[1] + hn::Set(four, pixel[2]) * rows[2];
            float amounts[4];
            hn::StoreU(hn::IfThenZeroElse(sums < hn::Zero(four), sums), four, amounts);
            std::memcpy(pixel, amounts, 3 * sizeof(float));
        }
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

/// Less light than this counts as this much, and the amount that lets it through is 1.
constexpr double leastLight = 1e-6;

/// A row for each stain: its optical density in red, green and blue.
Transform stainVectors(const std::string& stains) {
    if (stains == "he") {
        return {{0.65, 0.70, 0.29, 0.07, 0.99, 0.11, 0.27, 0.57, 0.78}};
    }
    const std::array h{0.650, 0.704, 0.286};
    const std::array d{0.268, 0.570, 0.776};
    return {{h[0], h[1], h[2], d[0], d[1], d[2], h[1] * d[2] - h[2] * d[1],
             h[2] * d[0] - h[0] * d[2], h[0] * d[1] - h[1] * d[0]}};
}

void planStains(Planning& step) {
    const ImageFormat input = step.input();
    if (input.colorChannels() != 3) {
        throw Error("stains needs red, green and blue, and this image is " + describe(input) +
                    "; give it a colour image");
    }
    if (!isKernelType(input.type)) {
        step.add(FilterStep{.name = "convert", .choices = {{"type", "f32"}}});
    }
    std::vector parameters{static_cast<float>(leastLight)};
    const Transform unmixing = stainVectors(step.choice("of")).inverse();
    for (const double entry : unmixing.matrix) {
        parameters.push_back(static_cast<float>(entry / std::log2(leastLight)));
    }
    FilterPlan plan = onePass(step, {.point = TXS_DISPATCH_FOR(step.input().type, separateStains)},
                              std::move(parameters));
    plan.output.type = SampleType::F32;
    plan.sources = {-1, -1, -1, 3};
    plan.sources.resize(static_cast<std::size_t>(input.channels));
    step.add(std::move(plan));
}

} // namespace

Definition stainsFilter() {
    return {
        .name = "stains",
        .summary = "Gives each stain's amount in a brightfield image, as f32, like scikit-image's "
                   "separate_stains",
        .group = Group::Color,
        .words =
            "colour color deconvolution unmix histology haematoxylin hematoxylin eosin dab ihc",
        .parameters = {{.name = "of",
                        .help = "he gives haematoxylin, eosin and DAB; hdab gives haematoxylin, "
                                "DAB and what is left",
                        .kind = Parameter::Kind::Choice,
                        .choices = {"he", "hdab"}}},
        .example = "of=hdab",
        .tolerance = 1,
        .anyType = true,
        .plan = planStains};
}

} // namespace txs::filters
#endif
