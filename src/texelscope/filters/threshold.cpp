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
        return hn::IfThenElse(samples > all(limit), all(white<T>), all(below));
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

Definition thresholdFilter() {
    constexpr double largest = std::numeric_limits<float>::max();
    return {.name = "threshold",
            .summary = "Sets samples above a level to full scale, and the rest to 0",
            .parameters = {{.name = "level",
                            .help = "in sample units",
                            .defaultValue = 0.5,
                            .min = -largest,
                            .max = largest,
                            .sampleUnits = true}},
            .symmetric = true,
            .plan = [](const FilterStep& step, const ImageFormat& input) {
                // Floored first, since a float cannot tell 65534.999 from 65535.
                const double level = step.values.at("level");
                const double exact = input.type == SampleType::F32 ? level : std::floor(level);
                return pointPlan(step, input, TXS_DISPATCH_FOR(input.type, threshold),
                                 {static_cast<float>(exact)});
            }};
}

} // namespace txs::filters
#endif
