#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/scale.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// The factor of each lane of each slot, for as many vectors as there are channels.
template <typename T>
std::vector<float> laneFactors(std::size_t channels, std::span<const float> given) {
    // Integers clamp to 0 under a negative factor, as they do under 0.
    const float least = isFloat<T> ? std::numeric_limits<float>::lowest() : 0;
    std::vector<float> factors(channels * lanes<T>);
    std::size_t channel = 0;
    for (std::size_t sample = 0; sample < factors.size(); ++sample) {
        const std::size_t lane = sample % lanes<T>;
        factors[sample - lane + lane % slots<T> * lanes<float> + lane / slots<T>] =
            std::max(least, given[std::min<std::size_t>(channel, 3)]);
        channel = channel + 1 == channels ? 0 : channel + 1;
    }
    return factors;
}

template <typename T> void scale(const cpu::Run& run) {
    const std::span<const float> factors = run.parameters;
    const float* first = factors.data();
    const float* last = first + factors.size() - lanes<T>;
    const float* next = first;
    mapVectors<T>(run, [first, last, &next](Vec<T> samples) HWY_ATTR {
        const float* factor = next;
        next = next == last ? first : next + lanes<T>;
        if constexpr (isFloat<T>) {
            return samples * load(factor);
        } else {
            return joinSlots<T>([&](auto slot) HWY_ATTR {
                const Floats value = hn::ConvertTo(Tag<float>(), takeSlot<T, slot>(samples)) *
                                     load(factor + slot * lanes<float>);
                return nearest(hn::Min(value, all<float>(white<T>)));
            });
        }
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

Definition scaleFilter() {
    const auto multiplier = [](const char* name, const char* help) {
        return Parameter{.name = name, .help = help, .min = -1e18, .max = 1e18, .sliderMax = 4};
    };
    return {.name = "scale",
            .summary = "Multiplies each sample by a factor",
            .parameters = {multiplier("factor", "for every colour channel"),
                           multiplier("r", "for red, or the first channel, on top of factor"),
                           multiplier("g", "for green, or the second channel, on top of factor"),
                           multiplier("b", "for blue, or the third channel, on top of factor")},
            .example = "r=0.25,g=0.25,b=0.5",
            .plan = [](Planning& step) {
                const ImageFormat input = step.input();
                const auto times = [&](const char* key) {
                    return static_cast<float>(step.number("factor") * step.number(key));
                };
                std::vector factors{times("r"), times("g"), times("b"), step.real("factor")};
                cpu::Step kernel{.point = TXS_DISPATCH_FOR(input.type, scale),
                                 .parameters = TXS_DISPATCH_FOR(input.type, laneFactors)(
                                     static_cast<std::size_t>(input.channels), factors),
                                 .sampleCycles = input.type == SampleType::U8 ? 10 : 5};
                step.add(onePass(step, std::move(kernel), std::move(factors)));
            }};
}

} // namespace txs::filters
#endif
