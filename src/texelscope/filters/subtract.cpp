#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/subtract.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

template <typename T> void subtract(const cpu::Run& run) {
    const auto floats = [](Floats samples, Floats others) HWY_ATTR { return samples - others; };
    if constexpr (isFloat<T>) {
        combineVectors<T>(run, floats, floats);
    } else {
        combineVectors<T>(
            run,
            [](Vec<T> samples, Vec<T> others)
                HWY_ATTR { return hn::SaturatedSub(samples, others); },
            floats);
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

void planSubtract(Planning& step) {
    const StepInput other = step.matchingImage("with");
    const SampleType type = step.input().type;
    if (isKernelType(type) && isKernelType(other.format.type)) {
        FilterPlan plan = onePass(step, {.point = TXS_DISPATCH_FOR(type, subtract)});
        plan.inputs = {step.latest(), other};
        step.add(std::move(plan));
        return;
    }
    step.add(planInDoubles(
        {step.latest(), other}, [](std::span<double> samples, std::span<const double> others) {
            std::ranges::transform(samples, others, samples.begin(), std::minus());
        }));
}

} // namespace

Definition subtractFilter() {
    return {.name = "subtract",
            .summary = "Takes another image's samples from the frame's",
            .group = Group::Combine,
            .words = "minus background",
            .parameters = {{.name = "with",
                            .help = "an image file, the chain's input, or the previous frame",
                            .kind = Parameter::Kind::Image}},
            .example = "with=input",
            .anyType = true,
            .plan = planSubtract};
}

} // namespace txs::filters
#endif
