#pragma once

#include <cstddef>
#include <cstdint>

namespace txs::cpu {

/// How far ahead to ask for memory that is not read in order.
inline constexpr std::size_t jumpLead = 3072;

/// Likewise for memory that is. Zen 4 reads a stream a quarter slower if it is asked ahead at all.
/// Zen 5 gains a fifth, but only from further ahead.
inline std::size_t streamLead() {
#ifdef __x86_64__
    if (__builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f")) {
        return __builtin_cpu_is("amdfam19h") ? 0 : 2 * jumpLead;
    }
#endif
    return jumpLead;
}

/// The address may lie anywhere, so it is not formed as a pointer into the image.
[[gnu::always_inline]] inline void prefetch(const void* from, std::size_t bytesAhead) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(from) + bytesAhead;
    __builtin_prefetch(reinterpret_cast<void*>(address)); // NOLINT(performance-no-int-to-ptr)
}

} // namespace txs::cpu
