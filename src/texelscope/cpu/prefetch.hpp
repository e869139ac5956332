#pragma once

#include <cstddef>
#include <cstdint>

namespace txs::cpu {

/// How far ahead to ask for memory that is read in order.
inline constexpr std::size_t streamLead = 3072;

/// The address may lie anywhere, so it is not formed as a pointer into the image.
[[gnu::always_inline]] inline void prefetch(const void* from, std::size_t bytesAhead) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(from) + bytesAhead;
    __builtin_prefetch(reinterpret_cast<void*>(address)); // NOLINT(performance-no-int-to-ptr)
}

} // namespace txs::cpu
