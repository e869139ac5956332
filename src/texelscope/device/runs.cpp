#include "device/runs.hpp"

#include <bit>
#include <cmath>
#include <functional>

namespace txs::device {
namespace {

/// The end of the range at which `holds` does, where it changes at most once along it.
std::optional<BitRange> partWhere(BitRange all, const std::function<bool(std::uint64_t)>& holds) {
    const bool atFirst = holds(all.first);
    if (atFirst == holds(all.first + all.more)) {
        return atFirst ? std::optional(all) : std::nullopt;
    }
    std::uint64_t same = 0;
    for (std::uint64_t other = all.more; other - same > 1;) {
        const std::uint64_t middle = same + (other - same) / 2;
        (holds(all.first + middle) == atFirst ? same : other) = middle;
    }
    return atFirst ? BitRange{all.first, same}
                   : BitRange{all.first + same + 1, all.more - same - 1};
}

} // namespace

std::optional<std::array<BitRange, 2>> bitsAbove(SampleType type, Number level) {
    const std::uint64_t sign = std::uint64_t{1} << (8 * bytesPerSample(type) - 1);
    std::array<std::optional<BitRange>, 2> parts;
    withAnySampleType(type, [&]<typename Sample>(Sample) {
        using Bits = SampleBits<Sample>;
        const Number least = isFloatSample<Sample> ? valueOf(toSample<Sample>(level)) : level;
        const auto above = [&](std::uint64_t bits) {
            return valueOf(std::bit_cast<Sample>(static_cast<Bits>(bits))) > least;
        };
        if constexpr (isFloatSample<Sample>) {
            const auto infinity = std::bit_cast<Bits>(static_cast<Sample>(HUGE_VAL));
            parts = {partWhere({0, infinity}, above), partWhere({sign, infinity}, above)};
        } else {
            parts[0] = partWhere({std::is_signed_v<Sample> ? sign : 0, sign - 1 + sign}, above);
        }
    });
    if (!parts[0]) {
        return std::nullopt;
    }
    return std::array{*parts[0], parts[1].value_or(*parts[0])};
}

} // namespace txs::device
