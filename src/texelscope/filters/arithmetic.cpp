// The filters that combine each sample with that of a further image.

#include <cmath>

#include "filters/built_in.hpp"
#include "filters/point_plans.hpp"
#define HWY_TARGET_INCLUDE "filters/arithmetic.cpp"
#include <hwy/foreach_target.h>

#include "cpu/point_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

using filters::Arithmetic;

template <Arithmetic Operation, typename T> HWY_INLINE Vec<T> operate(Vec<T> own, Vec<T> other) {
    if constexpr (Operation == Arithmetic::Multiply) {
        return own * other;
    } else if constexpr (Operation == Arithmetic::Divide) {
        return own / other;
    } else if constexpr (isFloat<T>) {
        return Operation == Arithmetic::Add        ? own + other
               : Operation == Arithmetic::Subtract ? own - other
                                                   : hn::Abs(own - other);
    } else {
        return Operation == Arithmetic::Add ? hn::SaturatedAdd(own, other)
               : Operation == Arithmetic::Subtract
                   ? hn::SaturatedSub(own, other)
                   : hn::SaturatedSub(own, other) | hn::SaturatedSub(other, own);
    }
}

template <Arithmetic Operation, typename T> void combine(const cpu::Run& run) {
    constexpr bool keepsType = Operation < Arithmetic::Multiply;
    const cpu::Run::Other& other = run.others[0];
    if constexpr (!isFloat<T>) {
        if (other.format->type == run.format.type && liesAlike(run, other)) {
            const auto change = [others = static_cast<const T*>(other.pixels)](
                                    auto samples, const auto& fetch) HWY_ATTR {
                return operate<Operation, std::conditional_t<keepsType, T, float>>(samples,
                                                                                   fetch(others));
            };
            if constexpr (keepsType) {
                mapFetching<T>(run, change);
            } else {
                mapFloats<T, float>(run, change);
            }
            return;
        }
    }
    combineFloats<T, std::conditional_t<keepsType, T, float>>(
        run,
        [](Floats own, Floats others) HWY_ATTR { return operate<Operation, float>(own, others); });
}

template <typename T> cpu::PointKernel combinerFor(Arithmetic operation) {
    constexpr std::array kernels{combine<Arithmetic::Add, T>, combine<Arithmetic::Subtract, T>,
                                 combine<Arithmetic::Difference, T>,
                                 combine<Arithmetic::Multiply, T>, combine<Arithmetic::Divide, T>};
    return kernels.at(static_cast<std::size_t>(operation));
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

FilterPlan arithmeticPlan(Arithmetic operation, const StepInput& own, const StepInput& other) {
    constexpr std::array entries{"addPoint", "subtractPoint", "differencePoint", "multiplyPoint",
                                 "dividePoint"};
    FilterPlan plan = pointPlan(
        {own, other}, {.point = TXS_DISPATCH_FOR(own.format.type, combinerFor)(operation)},
        {.file = "filter/arithmetic.glsl",
         .entry = entries.at(static_cast<std::size_t>(operation))});
    plan.output.type = operation < Arithmetic::Multiply ? own.format.type : SampleType::F32;
    return plan;
}

namespace {

double operateOnDoubles(Arithmetic operation, double own, double other) {
    return operation == Arithmetic::Add          ? own + other
           : operation == Arithmetic::Subtract   ? own - other
           : operation == Arithmetic::Difference ? std::abs(own - other)
           : operation == Arithmetic::Multiply   ? own * other
                                                 : own / other;
}

template <Arithmetic Operation> void planArithmetic(Planning& step) {
    const StepInput own = step.latest();
    const StepInput other = step.matchingImage("with");
    if (isKernelType(own.format.type)) {
        step.add(arithmeticPlan(Operation, own, inKernelType(step, other)));
        return;
    }
    step.add(
        planInDoubles({own, other}, [](std::span<double> samples, std::span<const double> others) {
            for (std::size_t i = 0; i < samples.size(); ++i) {
                samples[i] = operateOnDoubles(Operation, samples[i], others[i]);
            }
        }));
}

template <Arithmetic Operation>
Definition arithmeticFilter(const char* name, const char* summary, const char* words) {
    return {.name = name,
            .summary = summary,
            .group = Group::Combine,
            .words = words,
            .parameters = {{.name = "with",
                            .help = "an image file, the chain's input, or the previous frame",
                            .kind = Parameter::Kind::Image}},
            .example = "with=input",
            .anyType = true,
            .plan = planArithmetic<Operation>};
}

} // namespace

Definition addFilter() {
    return arithmeticFilter<Arithmetic::Add>("add", "Adds another image's samples to the frame's",
                                             "plus sum overlay");
}

Definition subtractFilter() {
    return arithmeticFilter<Arithmetic::Subtract>(
        "subtract", "Takes another image's samples from the frame's", "minus background");
}

Definition differenceFilter() {
    return arithmeticFilter<Arithmetic::Difference>("difference",
                                                    "How far each sample is from another image's",
                                                    "absdiff motion change compare");
}

Definition multiplyFilter() {
    return arithmeticFilter<Arithmetic::Multiply>(
        "multiply", "Multiplies by another image's samples, as f32", "times product mask weight");
}

Definition divideFilter() {
    return arithmeticFilter<Arithmetic::Divide>(
        "divide", "Divides by another image's samples, as f32", "ratio quotient");
}

} // namespace txs::filters
#endif
