#include <cmath>

#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/threshold.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

template <typename T> void threshold(const cpu::Run& run) {
    const float level = run.parameters[0];
    const bool everything = !isFloat<T> && level < 0;
    const auto limit = static_cast<T>(isFloat<T> ? level : std::clamp<float>(level, 0, white<T>));
    const T below = everything ? white<T> : 0;
    mapVectors<T>(run, [limit, below](Vec<T> samples) HWY_ATTR {
        const Vec<T> result = hn::IfThenElse(samples > all(limit), all(white<T>), all(below));
        if constexpr (isFloat<T>) {
            return hn::IfThenElse(hn::IsNaN(samples), samples, result);
        } else {
            return result;
        }
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

void planThreshold(Planning& step) {
    const SampleType type = step.input().type;
    const double level = step.number("level");
    if (isKernelType(type)) {
        // Floored first, since a float cannot tell 65534.999 from 65535.
        const double exact = type == SampleType::F32 ? level : std::floor(level);
        step.add(onePass(step, {.point = TXS_DISPATCH_FOR(type, threshold), .sampleCycles = 2},
                         {static_cast<float>(exact)}));
        return;
    }
    // Half of a signed type's full scale lies above all of its samples, so the default is its
    // middle.
    const double cut = step.has("level") || !isSignedInteger(type) ? level : -0.5;
    step.add(planInDoubles({step.latest()},
                           [cut, full = fullScale(type)](std::span<double> samples, auto) {
                               for (double& sample : samples) {
                                   sample = std::isnan(sample) ? sample : sample > cut ? full : 0;
                               }
                           }));
}

} // namespace

Definition thresholdFilter() {
    constexpr double largest = std::numeric_limits<float>::max();
    return {.name = "threshold",
            .summary = "Sets samples above a level to full scale, and the rest to 0",
            .group = Group::Tone,
            .words = "binary binarize mask segment",
            .parameters = {{.name = "level",
                            .help = "in sample units",
                            .defaultValue = 0.5,
                            .min = -largest,
                            .max = largest,
                            .sampleUnits = true}},
            .symmetric = true,
            .anyType = true,
            .plan = planThreshold};
}

} // namespace txs::filters
#endif
