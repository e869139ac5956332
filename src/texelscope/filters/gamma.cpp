#include <cmath>
#include <deque>
#include <mutex>

#include "cpu/point_kernels.hpp"
#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/gamma.cpp"
#include <hwy/foreach_target.h>

#include "cpu/logarithm.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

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
