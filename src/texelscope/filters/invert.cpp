#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/invert.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

template <typename T> void invert(const cpu::Run& run) {
    mapVectors<T>(run, [](Vec<T> samples) HWY_ATTR { return all(white<T>) - samples; });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

void planInvert(Planning& step) {
    const SampleType type = step.input().type;
    if (isKernelType(type)) {
        step.add(onePass(step, {.point = TXS_DISPATCH_FOR(type, invert), .sampleCycles = 2}));
        return;
    }
    // An integer type's maximum plus its minimum.
    const double ends = isSignedInteger(type) ? -1 : fullScale(type);
    step.add(planInDoubles({step.latest()}, [ends](std::span<double> samples, auto) {
        for (double& sample : samples) {
            sample = ends - sample;
        }
    }));
}

} // namespace

Definition invertFilter() {
    return {.name = "invert",
            .summary = "Takes each sample from full scale",
            .group = Group::Tone,
            .words = "negative negate",
            .symmetric = true,
            .anyType = true,
            .plan = planInvert};
}

} // namespace txs::filters
#endif
