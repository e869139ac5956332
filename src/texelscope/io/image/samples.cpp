#include "io/image/samples.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

namespace txs::io {
namespace {

template <typename Real> Real loadReal(const std::uint8_t* at, bool bigEndian) {
    std::array<std::uint8_t, sizeof(Real)> bytes;
    std::memcpy(bytes.data(), at, bytes.size());
    if (bigEndian) {
        std::reverse(bytes.begin(), bytes.end());
    }
    Real real;
    std::memcpy(&real, bytes.data(), bytes.size());
    return real;
}

template <typename Real, typename Sample>
bool keepRealParts(const std::uint8_t* from, StoredType type, std::size_t count, std::byte* to) {
    const bool complex = type.kind == StoredType::Kind::Complex;
    bool same = true;
    for (std::size_t i = 0; i < count; ++i, from += type.bytes) {
        const Real exact = loadReal<Real>(from, type.bigEndian);
        const auto rounded = static_cast<Sample>(exact);
        same &= rounded == exact || std::isnan(rounded);
        same &= !complex || loadReal<Real>(from + sizeof(Real), type.bigEndian) == 0;
        std::memcpy(to + i * sizeof rounded, &rounded, sizeof rounded);
    }
    return same;
}

std::size_t realPartBytes(StoredType type) {
    return type.kind == StoredType::Kind::Complex ? type.bytes / 2 : type.bytes;
}

/// Nothing if no sample type has those very values.
std::optional<SampleType> ownType(StoredType stored) {
    for (int index = 0; index < sampleTypeCount; ++index) {
        const auto type = static_cast<SampleType>(index);
        if (StoredType::of(type).kind == stored.kind && bytesPerSample(type) == stored.bytes) {
            return type;
        }
    }
    return std::nullopt;
}

template <typename Word> void swapWords(const void* from, std::size_t count, void* to) {
    for (std::size_t i = 0; i < count; ++i) {
        Word word;
        std::memcpy(&word, static_cast<const std::byte*>(from) + i * sizeof word, sizeof word);
        if constexpr (sizeof word == 2) {
            word = static_cast<Word>(word << 8 | word >> 8);
        } else if constexpr (sizeof word == 4) {
            word = __builtin_bswap32(word);
        } else {
            word = __builtin_bswap64(word);
        }
        std::memcpy(static_cast<std::byte*>(to) + i * sizeof word, &word, sizeof word);
    }
}

} // namespace

StoredType StoredType::of(SampleType type) {
    return {isFloating(type)        ? Kind::Float
            : isSignedInteger(type) ? Kind::Signed
                                    : Kind::Unsigned,
            bytesPerSample(type)};
}

bool StoredType::supported() const {
    if (kind == Kind::Complex) {
        return bytes == 8 || bytes == 16 || bytes == 2 * sizeof(long double);
    }
    return ownType(*this) || (kind == Kind::Boolean && bytes == 1) ||
           (kind == Kind::Float && bytes == sizeof(long double));
}

SampleType StoredType::readAs() const {
    return ownType(*this).value_or(kind == Kind::Boolean       ? SampleType::U8
                                   : realPartBytes(*this) == 4 ? SampleType::F32
                                                               : SampleType::F64);
}

bool StoredType::native() const {
    return (!bigEndian || bytes == 1) && ownType(*this);
}

std::string StoredType::lossWarning() const {
    return kind == Kind::Complex
               ? fmt::format(
                     "complex values changed on becoming {}, which keeps only the real part",
                     toString(readAs()))
               : "some long doubles changed on becoming f64, which holds about 16 digits";
}

bool decodeSamples(const std::uint8_t* from, StoredType type, std::size_t count, std::byte* to) {
    if (type.kind == StoredType::Kind::Boolean) {
        std::transform(from, from + count, to,
                       [](std::uint8_t flag) { return static_cast<std::byte>(flag != 0); });
    } else if (!ownType(type)) {
        return (realPartBytes(type) == 4 ? keepRealParts<float, float>
                : realPartBytes(type) == 8
                    ? keepRealParts<double, double>
                    : keepRealParts<long double, double>)(from, type, count, to);
    } else if (type.bigEndian) {
        swapSampleBytes(from, type.bytes, count, to);
    } else {
        std::memcpy(to, from, count * type.bytes);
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
        same &= decodeSamples(block.data(), type, now, to + done * bytesPerSample(type.readAs()));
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
    } else if (sampleBytes == 8) {
        swapWords<std::uint64_t>(from, count, to);
    } else {
        std::memmove(to, from, count);
    }
}

} // namespace txs::io
