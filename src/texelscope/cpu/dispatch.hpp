// Configures Highway and picks a kernel at run time. A file with kernels starts:
//
//     #include "cpu/dispatch.hpp"
//     #define HWY_TARGET_INCLUDE "folder/this_file.cpp"
//     #include <hwy/foreach_target.h>
//     #include "cpu/vectors.hpp"

#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "core/image.hpp"
#include "cpu/simd_target.hpp"

// Highway's assertions would need its library.
#define HWY_IS_DEBUG_BUILD 0
// The kernels need vectors of at least 16 bytes, so the fallback is never the scalar target.
#define HWY_BROKEN_EMU128 0
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS                                                                       \
    (~(HWY_SCALAR | HWY_EMU128 | HWY_NEON | TXS_SSE2 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3))
// HWY_SSE2, which the oldest Highway that we build with does not name.
#define TXS_SSE2 (1LL << 14)
#ifndef __x86_64__
#define HWY_COMPILE_ONLY_STATIC
#endif

namespace txs::cpu {

/// A target is null where the compiler's flags make it no better than the baseline.
template <typename Function>
Function* chooseTarget(Function* baseline, std::type_identity_t<std::array<Function*, 3>> better) {
    const auto target = static_cast<std::size_t>(simdTarget());
    return target > 0 && better[target - 1] != nullptr ? better[target - 1] : baseline;
}

} // namespace txs::cpu

/// The function of this name in HWY_NAMESPACE, for the current SIMD target.
#define TXS_DISPATCH(function)                                                                     \
    txs::cpu::chooseTarget(                                                                        \
        &HWY_STATIC_DISPATCH(function),                                                            \
        {HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function)})

// NOLINTBEGIN(bugprone-macro-parentheses): the name of a template cannot take them
/// The same for a template, instantiated for a SampleType.
#define TXS_DISPATCH_FOR(type, function)                                                           \
    txs::withSampleType(type,                                                                      \
                        []<typename Sample>(Sample) { return TXS_DISPATCH(function<Sample>); })
// NOLINTEND(bugprone-macro-parentheses)
