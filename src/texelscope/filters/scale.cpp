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

/// `factorsOf(slot)` gives the factors of that slot's lanes.
template <typename T, typename Factors>
HWY_INLINE Vec<T> scaled(Vec<T> samples, const Factors& factorsOf) {
    if constexpr (isFloat<T>) {
        return samples * factorsOf(0);
    } else {
        return joinSlots<T>([&](auto slot) HWY_ATTR {
            const Floats value =
                hn::ConvertTo(Tag<float>(), takeSlot<T, slot>(samples)) * factorsOf(slot);
            // From 16 bits up, the shift into place drops the bias.
            const auto biased = hn::Min(value, all<float>(white<T>)) + all(roundingBias);
            return slot * sizeof(T) >= 2 ? as<std::int32_t>(biased)
                                         : as<std::int32_t>(biased) & all<std::int32_t>(white<T>);
        });
    }
}

template <typename T> void scaleAlike(const cpu::Run& run) {
    const float factor = run.parameters[0];
    mapVectors<T>(run, [factor](Vec<T> samples) HWY_ATTR {
        return scaled<T>(samples, [factor](int) HWY_ATTR { return all(factor); });
    });
}

template <typename T> void scaleEach(const cpu::Run& run) {
    const float* first = run.parameters.data();
    const float* last = first + run.parameters.size() - lanes<T>;
    const float* next = first;
    mapVectors<T>(run, [first, last, &next](Vec<T> samples) HWY_ATTR {
        const float* factors = next;
        next = next == last ? first : next + lanes<T>;
        return scaled<T>(samples, [factors](int slot) HWY_ATTR {
            return load(factors + static_cast<std::size_t>(slot) * lanes<float>);
        });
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
            .group = Group::Tone,
            .words = "brightness brighten darken gain exposure tint",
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
                cpu::Step kernel{.parameters = TXS_DISPATCH_FOR(input.type, laneFactors)(
                                     static_cast<std::size_t>(input.channels), factors),
                                 .sampleCycles = input.type == SampleType::U8 ? 9 : 4};
                const bool alike = std::ranges::all_of(kernel.parameters, [&](float factor) {
                    return factor == kernel.parameters[0];
                });
                kernel.point = alike ? TXS_DISPATCH_FOR(input.type, scaleAlike)
                                     : TXS_DISPATCH_FOR(input.type, scaleEach);
                step.add(onePass(step, std::move(kernel), std::move(factors)));
            }};
}

} // namespace txs::filters
#endif
