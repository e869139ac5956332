// Highway reads this once for each SIMD target, hence the guard.

#if defined(TXS_CPU_LOGARITHM) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_LOGARITHM
#undef TXS_CPU_LOGARITHM
#else
#define TXS_CPU_LOGARITHM
#endif

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

/// The highest power is first.
template <std::size_t Terms> HWY_INLINE Floats polynomial(Floats x, const float (&factors)[Terms]) {
    Floats sum = all(factors[0]);
    HWY_UNROLL(9)
    for (std::size_t term = 1; term < Terms; ++term) {
        sum = hn::MulAdd(sum, x, all(factors[term]));
    }
    return sum;
}

// These two are Chebyshev fits. They take about half the time of Highway's Log and Exp.

/// Of a positive, finite number.
HWY_INLINE Floats binaryLog(Floats value) {
    constexpr std::int32_t rootOfHalf = 0x3F3504F3;
    constexpr float factors[] = {0.123109684F,  -0.20586188F,  0.216078226F,
                                 -0.239169881F, 0.287903261F,  -0.360693268F,
                                 0.480910753F,  -0.721347468F, 1.442695F};
    const Mask<float> tiny = value < all(0x1p-126F);
    const auto bits = as<std::int32_t>(hn::IfThenElse(tiny, value * all(0x1p23F), value));
    const auto whole = hn::ShiftRight<23>(bits - all(rootOfHalf));
    const Floats rest = as<float>(bits - hn::ShiftLeft<23>(whole)) - all(1.0F);
    return hn::MulAdd(rest, polynomial(rest, factors),
                      hn::ConvertTo(Tag<float>(), whole) - hn::IfThenElseZero(tiny, all(23.0F)));
}

HWY_INLINE Floats twoToThe(Floats value) {
    constexpr float factors[] = {0.000154531629F, 0.00133908634F, 0.00961808256F,
                                 0.0555035711F,   0.240226508F,   0.693147188F};
    value = hn::Min(hn::Max(value, all(-160.0F)), all(130.0F));
    const auto whole = nearest(value);
    const Floats rest = value - hn::ConvertTo(Tag<float>(), whole);
    // In two halves, each of which is a normal float.
    const auto half = hn::ShiftRight<1>(whole);
    const auto near = as<std::int32_t>(hn::MulAdd(rest, polynomial(rest, factors), all(1.0F)));
    return as<float>(near + hn::ShiftLeft<23>(half)) *
           as<float>(hn::ShiftLeft<23>(whole - half + all(127)));
}

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
