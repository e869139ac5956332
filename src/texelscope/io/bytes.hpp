#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace txs::io {

static_assert(std::endian::native == std::endian::little, "the codecs assume this byte order");

/// The unsigned number in the `size` bytes at `at`, which the caller knows to be there.
inline std::uint64_t loadUnsigned(const void* at, std::size_t size, std::endian order) {
    const auto* bytes = static_cast<const std::uint8_t*>(at);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) {
        value = value << 8 | bytes[order == std::endian::big ? i : size - 1 - i];
    }
    return value;
}

inline void appendUnsigned(std::string& to, std::uint64_t value, std::size_t size,
                           std::endian order) {
    for (std::size_t i = 0; i < size; ++i) {
        to += static_cast<char>(value >> (8 * (order == std::endian::big ? size - 1 - i : i)));
    }
}

/// Saturates, so that a size worked out from a hostile header stays too large.
inline std::uint64_t saturatingProduct(std::uint64_t a, std::uint64_t b) {
    std::uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

} // namespace txs::io
