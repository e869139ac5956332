#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include "core/image.hpp"
#include "io/file.hpp"
#include "io/image/image_file.hpp"

namespace txs::io {

/// A sample as a file holds it.
struct StoredType {
    enum class Kind : std::uint8_t { Boolean, Unsigned, Signed, Float, Complex };
    Kind kind = Kind::Unsigned;
    std::size_t bytes = 1;
    bool bigEndian = false;

    static StoredType of(SampleType type);

    [[nodiscard]] bool supported() const;
    /// Its own type or, for a complex or a longer float, that which holds most of its real part.
    [[nodiscard]] SampleType readAs() const;
    /// Whether the stored bytes are the samples already.
    [[nodiscard]] bool native() const;
    /// The warning for when `decodeSamples` changed a value.
    [[nodiscard]] std::string lossWarning() const;
};

/// Returns false if a value changed.
bool decodeSamples(const std::uint8_t* from, StoredType type, std::size_t count, std::byte* to);

/// The same from a file: one bare read for a native type, and a block at a time for any other.
bool readSamples(const InputFile& file, std::uint64_t offset, StoredType type, std::size_t count,
                 std::byte* to);

/// Calls `visit` with `size`, as a constant if it is 1 to 4 or 8, so that a copy of it is not a
/// call.
template <typename Visitor> void withConstantSize(std::size_t size, Visitor visit) {
    switch (size) {
    case 1:
        return visit(std::integral_constant<std::size_t, 1>());
    case 2:
        return visit(std::integral_constant<std::size_t, 2>());
    case 3:
        return visit(std::integral_constant<std::size_t, 3>());
    case 4:
        return visit(std::integral_constant<std::size_t, 4>());
    case 8:
        return visit(std::integral_constant<std::size_t, 8>());
    default:
        return visit(size);
    }
}

/// Copies `count` items of `size` bytes, which lie a step apart on each side.
void copyStrided(const void* from, std::size_t fromStep, void* to, std::size_t toStep,
                 std::size_t size, std::size_t count);

/// Reverses the bytes of each of `count` samples. `from` may be `to`.
void swapSampleBytes(const void* from, std::size_t sampleBytes, std::size_t count, void* to);

/// Sample `index` of a row packed from the high bit down, at 1 to 32 bits each.
inline std::uint32_t packedSample(const std::uint8_t* row, std::size_t index, unsigned bits) {
    const std::size_t end = (index + 1) * bits;
    std::uint64_t window = 0;
    for (std::size_t byte = index * bits / 8; byte * 8 < end; ++byte) {
        window = window << 8 | row[byte];
    }
    return static_cast<std::uint32_t>((window >> (-end % 8)) & ((std::uint64_t{1} << bits) - 1));
}

/// A value of 1 to 16 bits, on the scale 0..255.
constexpr std::uint8_t scaledToByte(std::uint32_t value, unsigned bits) {
    const std::uint32_t top = (1U << bits) - 1;
    return static_cast<std::uint8_t>((value * 255 + top / 2) / top);
}

/// One channel of CMYK as RGB: the share of light that both inks let through.
constexpr std::uint32_t lightThrough(std::uint32_t ink, std::uint32_t black, std::uint32_t full) {
    return ((full - ink) * (full - black) + full / 2) / full;
}

} // namespace txs::io
