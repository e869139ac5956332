#include <cmath>

#include "cpu/paint_kernels.hpp"
#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/gamma.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// The result for every sample. A thread keeps its last table, since a batch uses only one.
template <typename T> const T* gammaTable(float exponent) {
    thread_local std::vector<T> table;
    thread_local float tableExponent = 0;
    if (exponent != tableExponent) {
        constexpr double full = white<T>;
        table.resize(std::size_t{white<T>} + 1);
        for (std::size_t sample = 0; sample < table.size(); ++sample) {
            const double share = std::pow(static_cast<double>(sample) / full, double{exponent});
            table[sample] = static_cast<T>(std::lrint(full * share));
        }
        tableExponent = exponent;
    }
    return table.data();
}

/// A negative sample keeps its sign. Zero, infinity and NaN stay as they are.
HWY_INLINE Floats power(Floats samples, float exponent) {
    const Tag<float> tag;
    const Floats size = hn::Abs(samples);
    const Floats scaled = hn::Log(tag, size) * all(exponent);
    const Floats result = hn::Exp(tag, hn::Min(hn::Max(scaled, all(-110.0F)), all(100.0F)));
    const Mask<float> ordinary = hn::And(size > all(0.0F), size < hn::Inf(tag));
    return hn::IfThenElse(ordinary, hn::CopySignToAbs(result, samples), samples);
}

/// Looks up the low four bits in each sixteenth of the table that the high bits may choose.
template <int Entries>
HWY_INLINE Vec<std::uint8_t> lookUp(const std::uint8_t* table, Vec<std::uint8_t> samples) {
    if constexpr (Entries == 16) {
        return hn::TableLookupBytes(hn::LoadDup128(Tag<std::uint8_t>(), table),
                                    samples & all<std::uint8_t>(15));
    } else {
        return hn::IfThenElse(hn::TestBit(samples, all<std::uint8_t>(Entries / 2)),
                              lookUp<Entries / 2>(table + Entries / 2, samples),
                              lookUp<Entries / 2>(table, samples));
    }
}

template <typename T> void applyGamma(const cpu::Run& run) {
    const float exponent = run.parameters[0];
    if constexpr (isFloat<T>) {
        mapVectors<T>(run, [=](Floats samples) HWY_ATTR { return power(samples, exponent); });
    } else if constexpr (sizeof(T) == 1) {
        const T* table = gammaTable<T>(exponent);
        mapVectors<T>(run, [=](Vec<T> samples) HWY_ATTR { return lookUp<256>(table, samples); });
    } else {
        // No vector instruction beats plain loads from a table of this size.
        const T* table = gammaTable<T>(exponent);
        const T* input = static_cast<const T*>(run.input);
        std::transform(input, input + run.pixels * static_cast<std::size_t>(run.format.channels),
                       static_cast<T*>(run.output), [table](T sample) { return table[sample]; });
        if (run.format.hasAlpha()) {
            cpu::copyAlpha(run.format, run.input, run.output, run.pixels);
        }
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

Definition gammaFilter() {
    return {.name = "gamma",
            .summary = "Raises each sample, as a share of full scale, to the power 1 / value",
            .parameters = {{.name = "value",
                            .help = "above 1 brightens, and below 1 darkens",
                            .min = 0.05,
                            .max = 100,
                            .sliderMin = 0.2,
                            .sliderMax = 5}},
            .tolerance = 1,
            .symmetric = true,
            .plan = [](const FilterStep& step, const ImageFormat& input) {
                return pointPlan(step, input, TXS_DISPATCH_FOR(input.type, applyGamma),
                                 {static_cast<float>(1 / step.values.at("value"))});
            }};
}

} // namespace txs::filters
#endif
