#include <cmath>
#include <deque>
#include <mutex>

#include "cpu/point_kernels.hpp"
#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/gamma.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// The highest power is first.
template <std::size_t Terms> HWY_INLINE Floats polynomial(Floats x, const float (&factors)[Terms]) {
    Floats sum = all(factors[0]);
    HWY_UNROLL(9)
    for (std::size_t term = 1; term < Terms; ++term) {
        sum = hn::MulAdd(sum, x, all(factors[term]));
    }
    return sum;
}

// These two are Chebyshev fits. They take about half the time of Highway's Log and Exp.

/// Of a positive, finite number.
HWY_INLINE Floats binaryLog(Floats value) {
    constexpr std::int32_t rootOfHalf = 0x3F3504F3;
    constexpr float factors[] = {0.123109684F,  -0.20586188F,  0.216078226F,
                                 -0.239169881F, 0.287903261F,  -0.360693268F,
                                 0.480910753F,  -0.721347468F, 1.442695F};
    const Mask<float> tiny = value < all(0x1p-126F);
    const auto bits = as<std::int32_t>(hn::IfThenElse(tiny, value * all(0x1p23F), value));
    const auto whole = hn::ShiftRight<23>(bits - all(rootOfHalf));
    const Floats rest = as<float>(bits - hn::ShiftLeft<23>(whole)) - all(1.0F);
    return hn::MulAdd(rest, polynomial(rest, factors),
                      hn::ConvertTo(Tag<float>(), whole) - hn::IfThenElseZero(tiny, all(23.0F)));
}

HWY_INLINE Floats twoToThe(Floats value) {
    constexpr float factors[] = {0.000154531629F, 0.00133908634F, 0.00961808256F,
                                 0.0555035711F,   0.240226508F,   0.693147188F};
    value = hn::Min(hn::Max(value, all(-160.0F)), all(130.0F));
    const auto whole = nearest(value);
    const Floats rest = value - hn::ConvertTo(Tag<float>(), whole);
    // In two halves, each of which is a normal float.
    const auto half = hn::ShiftRight<1>(whole);
    const auto near = as<std::int32_t>(hn::MulAdd(rest, polynomial(rest, factors), all(1.0F)));
    return as<float>(near + hn::ShiftLeft<23>(half)) *
           as<float>(hn::ShiftLeft<23>(whole - half + all(127)));
}

/// A negative sample keeps its sign. Zero, infinity and NaN stay as they are.
HWY_INLINE Floats power(Floats samples, float exponent) {
    const Floats size = hn::Abs(samples);
    const Floats result = twoToThe(binaryLog(size) * all(exponent));
    const Mask<float> ordinary = hn::And(size > all(0.0F), size < hn::Inf(Tag<float>()));
    return hn::IfThenElse(ordinary, hn::CopySignToAbs(result, samples), samples);
}

void raiseFloats(const cpu::Run& run) {
    const float exponent = run.parameters[0];
    mapVectors<float>(run, [=](Floats samples) HWY_ATTR { return power(samples, exponent); });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

/// The result for every sample. The latest few are kept, since each frame is planned anew.
template <typename T> std::shared_ptr<const void> gammaTable(float exponent) {
    static std::mutex mutex;
    static std::deque<std::pair<float, std::shared_ptr<const void>>> latest;
    const std::lock_guard lock(mutex);
    for (const auto& [known, table] : latest) {
        if (known == exponent) {
            return table;
        }
    }
    constexpr double full = std::numeric_limits<T>::max();
    const auto table = std::make_shared<std::vector<T>>(static_cast<std::size_t>(full) + 1);
    for (std::size_t sample = 0; sample < table->size(); ++sample) {
        const double share = std::pow(static_cast<double>(sample) / full, double{exponent});
        (*table)[sample] = static_cast<T>(std::lrint(full * share));
    }
    if (latest.size() == 8) {
        latest.pop_back();
    }
    return latest.emplace_front(exponent, std::shared_ptr<const void>(table, table->data())).second;
}

cpu::Step gammaKernel(SampleType type, float exponent) {
    if (type == SampleType::F32) {
        return {.point = TXS_DISPATCH(raiseFloats)};
    }
    return {.point = cpu::lookUpKernel(type, false),
            .table = type == SampleType::U8 ? gammaTable<std::uint8_t>(exponent)
                                            : gammaTable<std::uint16_t>(exponent),
            .sampleCycles = cpu::lookUpCycles(type)};
}

void planGamma(Planning& step) {
    const SampleType type = step.input().type;
    const auto exponent = static_cast<float>(1 / step.number("value"));
    if (isKernelType(type)) {
        step.add(onePass(step, gammaKernel(type, exponent), {exponent}));
        return;
    }
    step.add(planInDoubles(
        {step.latest()}, [exponent, full = fullScale(type)](std::span<double> samples, auto) {
            for (double& sample : samples) {
                sample = std::copysign(full * std::pow(std::abs(sample) / full, exponent), sample);
            }
        }));
}

} // namespace

Definition gammaFilter() {
    return {.name = "gamma",
            .summary = "Raises each sample, as a share of full scale, to the power 1 / value",
            .group = Group::Tone,
            .words = "brightness brighten darken curve",
            .parameters = {{.name = "value",
                            .help = "above 1 brightens, and below 1 darkens",
                            .min = 0.05,
                            .max = 100,
                            .sliderMin = 0.2,
                            .sliderMax = 5}},
            .example = "value=2.2",
            .tolerance = 1,
            .symmetric = true,
            .anyType = true,
            .plan = planGamma};
}

} // namespace txs::filters
#endif
