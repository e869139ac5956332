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

Definition invertFilter() {
    return {.name = "invert",
            .summary = "Takes each sample from full scale",
            .symmetric = true,
            .plan = [](const FilterStep& step, const ImageFormat& input) {
                return pointPlan(step, input, TXS_DISPATCH_FOR(input.type, invert));
            }};
}

} // namespace txs::filters
#endif
