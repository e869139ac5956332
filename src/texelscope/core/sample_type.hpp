#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

#include "core/number.hpp"

namespace txs {

/// The first three are the kernel types, which filters and every device work in. The CPU measures,
/// fills and moves the others as they are.
enum class SampleType : std::uint8_t { U8, U16, F32, I8, I16, U32, I32, U64, I64, F16, BF16, F64 };
inline constexpr int sampleTypeCount = 12;

/// IEEE's 16-bit float.
struct Half {
    Half() = default;
    /// Rounds half to even.
    explicit Half(double value);
    operator float() const {
        const std::uint32_t magnitude = (bits & 0x7FFFU) << 13;
        const std::uint32_t finite =
            std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
        return std::bit_cast<float>((magnitude < 0x7C00U << 13 ? finite : magnitude | 0x7F800000U) |
                                    (bits & 0x8000U) << 16);
    }
    std::uint16_t bits;
};

/// The upper half of a float.
struct BFloat16 {
    BFloat16() = default;
    /// Rounds half to even.
    explicit BFloat16(double value);
    operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
    std::uint16_t bits;
};

template <typename Sample> inline constexpr bool isFloatSample = !std::is_integral_v<Sample>;

/// The unsigned type of the same size.
template <typename Sample>
using SampleBits =
    std::conditional_t<sizeof(Sample) <= 2,
                       std::conditional_t<sizeof(Sample) == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<sizeof(Sample) == 4, std::uint32_t, std::uint64_t>>;

constexpr std::size_t bytesPerSample(SampleType type) {
    constexpr std::array<std::uint8_t, sampleTypeCount> sizes{1, 2, 4, 1, 2, 4, 4, 8, 8, 2, 2, 8};
    return sizes[static_cast<std::size_t>(type)];
}

constexpr bool isKernelType(SampleType type) {
    return type <= SampleType::F32;
}

/// What a filter that computes turns it into.
constexpr SampleType kernelType(SampleType type) {
    return isKernelType(type) ? type : SampleType::F32;
}

constexpr bool isFloating(SampleType type) {
    return type == SampleType::F32 || type >= SampleType::F16;
}

constexpr bool isSignedInteger(SampleType type) {
    return type == SampleType::I8 || type == SampleType::I16 || type == SampleType::I32 ||
           type == SampleType::I64;
}

/// An integer type's maximum less its minimum, or 1.
constexpr double fullScale(SampleType type) {
    return isFloating(type) ? 1.0
                            : static_cast<double>(UINT64_MAX >> (64 - 8 * bytesPerSample(type)));
}

/// The least and the greatest finite value.
Number lowestSample(SampleType type);
Number highestSample(SampleType type);

/// An alpha that hides all: an integer type's maximum, or 1.
Number opaqueAlpha(SampleType type);

/// Whether a sample of that type can equal `value`. A float can, once that is rounded.
bool holdsValue(SampleType type, Number value);

/// Such as "u8", "i32" or "bf16".
std::string_view toString(SampleType type);
std::optional<SampleType> parseSampleType(std::string_view text);

/// Throws Error.
[[noreturn]] void refuseSampleType(SampleType type);

/// Calls `visit` with a zero of the C++ type that holds the samples of a kernel type. Throws Error
/// for any other.
template <typename Visitor> decltype(auto) withSampleType(SampleType type, Visitor&& visit) {
    switch (type) {
    case SampleType::U8:
        return visit(std::uint8_t{});
    case SampleType::U16:
        return visit(std::uint16_t{});
    case SampleType::F32:
        return visit(float{});
    default:
        refuseSampleType(type);
    }
}

/// Likewise for every type.
template <typename Visitor> decltype(auto) withAnySampleType(SampleType type, Visitor&& visit) {
    // NOLINTBEGIN(bugprone-branch-clone): the types differ
    switch (type) {
    case SampleType::I8:
        return visit(std::int8_t{});
    case SampleType::I16:
        return visit(std::int16_t{});
    case SampleType::U32:
        return visit(std::uint32_t{});
    case SampleType::I32:
        return visit(std::int32_t{});
    case SampleType::U64:
        return visit(std::uint64_t{});
    case SampleType::I64:
        return visit(std::int64_t{});
    case SampleType::F16:
        return visit(Half{});
    case SampleType::BF16:
        return visit(BFloat16{});
    case SampleType::F64:
        return visit(double{});
    default:
        return withSampleType(type, visit);
    }
    // NOLINTEND(bugprone-branch-clone)
}

/// Likewise with the unsigned type of the same size, for work that only moves samples.
template <typename Visitor> decltype(auto) withSampleBits(SampleType type, Visitor&& visit) {
    switch (bytesPerSample(type)) {
    case 1:
        return visit(std::uint8_t{});
    case 2:
        return visit(std::uint16_t{});
    case 4:
        return visit(std::uint32_t{});
    default:
        return visit(std::uint64_t{});
    }
}

template <typename Sample> Number valueOf(Sample sample) {
    if constexpr (std::is_integral_v<Sample> && sizeof(Sample) == 8) {
        return sample;
    } else {
        return static_cast<double>(sample);
    }
}

/// Rounds half to even. An integer is clamped, and NaN makes it 0.
template <typename Sample> Sample toSample(Number value) {
    if constexpr (isFloatSample<Sample>) {
        return static_cast<Sample>(static_cast<double>(value));
    } else {
        using Limits = std::numeric_limits<Sample>;
        return value >= Limits::max()   ? Limits::max()
               : value > Limits::min()  ? static_cast<Sample>(value.whole())
               : value <= Limits::min() ? Limits::min()
                                        : Sample{};
    }
}

} // namespace txs
