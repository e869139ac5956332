#include "io/image/samples.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include <fmt/core.h>

namespace txs::io {
namespace {

struct HalfFloat {
    std::uint16_t bits;
};

float exactValue(HalfFloat half) {
    const std::uint32_t magnitude = half.bits & 0x7FFFU;
    const float value = magnitude >= 0x7C00 ? std::bit_cast<float>(magnitude << 13 | 0x7F800000U)
                                            : std::bit_cast<float>(magnitude << 13) * 0x1p112F;
    return (half.bits & 0x8000U) != 0 ? -value : value;
}

template <typename Number> auto exactValue(Number number) {
    constexpr bool fitsDouble = std::numeric_limits<Number>::digits <= 53;
    return static_cast<std::conditional_t<fitsDouble, double, long double>>(number);
}

template <typename Number> auto loadExact(const std::uint8_t* at, bool bigEndian) {
    std::array<std::uint8_t, sizeof(Number)> bytes;
    std::memcpy(bytes.data(), at, bytes.size());
    if (bigEndian) {
        std::reverse(bytes.begin(), bytes.end());
    }
    Number number;
    std::memcpy(&number, bytes.data(), bytes.size());
    return exactValue(number);
}

/// 0 for what no 64-bit integer holds.
template <typename Exact> std::uint32_t wordOf(Exact exact, SampleWord word) {
    const std::uint64_t bits = !(exact >= -0x1p63 && exact < 0x1p64) ? 0
                               : exact < 0
                                   ? static_cast<std::uint64_t>(static_cast<std::int64_t>(exact))
                                   : static_cast<std::uint64_t>(exact);
    return static_cast<std::uint32_t>(word == SampleWord::High ? bits >> 32 : bits);
}

/// A complex number keeps its real part.
template <typename Number>
bool convertToFloat(const std::uint8_t* from, StoredType type, std::size_t count, std::byte* to) {
    const bool complex = type.kind == StoredType::Kind::Complex;
    bool same = true;
    if (type.word) {
        for (std::size_t i = 0; i < count; ++i, from += type.bytes) {
            const std::uint32_t word = wordOf(loadExact<Number>(from, type.bigEndian), *type.word);
            std::memcpy(to + i * sizeof word, &word, sizeof word);
        }
        return same;
    }
    for (std::size_t i = 0; i < count; ++i, from += type.bytes) {
        const auto exact = loadExact<Number>(from, type.bigEndian);
        const auto rounded = static_cast<float>(exact);
        same &= rounded == exact || std::isnan(rounded);
        same &= !complex || loadExact<Number>(from + sizeof(Number), type.bigEndian) == 0;
        std::memcpy(to + i * sizeof(float), &rounded, sizeof(float));
    }
    return same;
}

using FloatConversion = bool (*)(const std::uint8_t*, StoredType, std::size_t, std::byte*);

template <typename... Numbers> FloatConversion conversionOfSize(std::size_t bytes) {
    FloatConversion found = nullptr;
    ((found = sizeof(Numbers) == bytes ? convertToFloat<Numbers> : found), ...);
    return found;
}

FloatConversion floatConversion(StoredType type) {
    using enum StoredType::Kind;
    switch (type.kind) {
    case Unsigned:
        return conversionOfSize<std::uint32_t, std::uint64_t>(type.bytes);
    case Signed:
        return conversionOfSize<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type.bytes);
    case Float:
        return conversionOfSize<HalfFloat, float, double, long double>(type.bytes);
    case Complex:
        return type.bytes % 2 == 0 ? conversionOfSize<float, double, long double>(type.bytes / 2)
                                   : nullptr;
    default:
        return nullptr;
    }
}

template <typename Word> void swapWords(const void* from, std::size_t count, void* to) {
    for (std::size_t i = 0; i < count; ++i) {
        Word word;
        std::memcpy(&word, static_cast<const std::byte*>(from) + i * sizeof word, sizeof word);
        if constexpr (sizeof word == 2) {
            word = static_cast<Word>(word << 8 | word >> 8);
        } else {
            word = __builtin_bswap32(word);
        }
        std::memcpy(static_cast<std::byte*>(to) + i * sizeof word, &word, sizeof word);
    }
}

} // namespace

bool StoredType::supported() const {
    return readAs() != SampleType::F32 || floatConversion(*this) != nullptr;
}

SampleType StoredType::readAs() const {
    if (bytes == 1 && (kind == Kind::Boolean || kind == Kind::Unsigned)) {
        return SampleType::U8;
    }
    return bytes == 2 && kind == Kind::Unsigned ? SampleType::U16 : SampleType::F32;
}

bool StoredType::native() const {
    return (!bigEndian || bytes == 1) &&
           ((kind == Kind::Unsigned && bytes <= 2) || (kind == Kind::Float && bytes == 4 && !word));
}

std::string StoredType::lossWarning() const {
    if (kind == Kind::Complex) {
        return "complex values changed on becoming f32, which keeps only the real part";
    }
    return fmt::format("some {}-bit {} values changed on becoming f32, which holds about 7 digits",
                       bytes * 8, kind == Kind::Float ? "float" : "integer");
}

bool convertSamples(const std::uint8_t* from, StoredType type, std::size_t count, std::byte* to) {
    if (type.native()) {
        std::memcpy(to, from, count * type.bytes);
    } else if (type.kind == StoredType::Kind::Boolean) {
        std::transform(from, from + count, to,
                       [](std::uint8_t flag) { return static_cast<std::byte>(flag != 0); });
    } else if (StoredType{type.kind, type.bytes, false, type.word}.native()) {
        swapSampleBytes(from, type.bytes, count, to);
    } else {
        return floatConversion(type)(from, type, count, to);
    }
    return true;
}

bool readSamples(const InputFile& file, std::uint64_t offset, StoredType type, std::size_t count,
                 std::byte* to) {
    if (type.native()) {
        file.read(offset, count * type.bytes, to);
        return true;
    }
    const std::size_t perBlock = std::min(count, (std::size_t{64} << 10) / type.bytes);
    Buffer block(perBlock * type.bytes);
    bool same = true;
    for (std::size_t done = 0; done < count; done += perBlock) {
        const std::size_t now = std::min(perBlock, count - done);
        file.read(offset + done * type.bytes, now * type.bytes, block.data());
        same &= convertSamples(block.data(), type, now, to + done * bytesPerSample(type.readAs()));
    }
    return same;
}

void copyStrided(const void* from, std::size_t fromStep, void* to, std::size_t toStep,
                 std::size_t size, std::size_t count) {
    withConstantSize(size, [=](auto bytes) {
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(static_cast<std::byte*>(to) + i * toStep,
                        static_cast<const std::byte*>(from) + i * fromStep, bytes);
        }
    });
}

void swapSampleBytes(const void* from, std::size_t sampleBytes, std::size_t count, void* to) {
    if (sampleBytes == 2) {
        swapWords<std::uint16_t>(from, count, to);
    } else if (sampleBytes == 4) {
        swapWords<std::uint32_t>(from, count, to);
    } else {
        std::memmove(to, from, count);
    }
}

} // namespace txs::io
