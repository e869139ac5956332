#include "core/sample_type.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace txs {
namespace {

constexpr std::array<std::string_view, sampleTypeCount> sampleTypeNames{
    "u8", "u16", "f32", "i8", "i16", "u32", "i32", "u64", "i64", "f16", "bf16", "f64"};

/// The bits of a 16-bit float, straight from a double, so that it is rounded only once.
std::uint16_t shortFloatBits(double value, int fractionBits) {
    const int leastExponent = 2 - (1 << (14 - fractionBits));
    const int infinity = 0x7FFF >> fractionBits << fractionBits;
    int magnitude = std::isnan(value) ? infinity | 1 << (fractionBits - 1) : infinity;
    if (std::isfinite(value)) {
        const int exponent = std::max(std::ilogb(value), leastExponent);
        const double steps = std::nearbyint(std::ldexp(std::abs(value), fractionBits - exponent));
        magnitude = std::min(((exponent - leastExponent) << fractionBits) + static_cast<int>(steps),
                             infinity);
    }
    return static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
}

} // namespace

Half::Half(double value) : bits(shortFloatBits(value, 10)) {}

BFloat16::BFloat16(double value) : bits(shortFloatBits(value, 7)) {}

Number highestSample(SampleType type) {
    return withAnySampleType(type, []<typename Sample>(Sample) {
        if constexpr (std::is_class_v<Sample>) {
            return Number(std::is_same_v<Sample, Half> ? 65504 : 0x1.FEp127);
        } else {
            return valueOf(std::numeric_limits<Sample>::max());
        }
    });
}

Number lowestSample(SampleType type) {
    return isFloating(type)        ? Number(-highestSample(type))
           : isSignedInteger(type) ? Number::ofWhole(-highestSample(type).whole() - 1)
                                   : Number();
}

Number opaqueAlpha(SampleType type) {
    return isFloating(type) ? Number(1) : highestSample(type);
}

bool holdsValue(SampleType type, Number value) {
    const double nearest = value;
    return isFloating(type) || (value >= lowestSample(type) && value <= highestSample(type) &&
                                nearest == std::floor(nearest));
}

std::string_view toString(SampleType type) {
    return sampleTypeNames.at(static_cast<std::size_t>(type));
}

std::optional<SampleType> parseSampleType(std::string_view text) {
    const auto* found = std::find(sampleTypeNames.begin(), sampleTypeNames.end(), text);
    if (found == sampleTypeNames.end()) {
        return std::nullopt;
    }
    return static_cast<SampleType>(found - sampleTypeNames.begin());
}

void refuseSampleType(SampleType type) {
    throw Error(fmt::format("this takes samples of u8, u16 or f32, and not {}; convert them first",
                            toString(type)));
}

} // namespace txs
