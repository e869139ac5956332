// Reads a piece of a warp's row, from places that are known to be safe. Highway reads this once for
// each SIMD target, hence the guard.
#if defined(TXS_CPU_WARP_READING) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_WARP_READING
#undef TXS_CPU_WARP_READING
#else
#define TXS_CPU_WARP_READING
#endif

#include "core/arithmetic.hpp"
#include "cpu/byte_blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

using Wholes = Vec<std::int32_t>;

inline constexpr std::size_t piecePixels = 128;

/// In the patch's own positions.
struct Places {
    std::int32_t x[piecePixels];
    std::int32_t y[piecePixels];
    /// Bytes into the patch, or 0 for a pixel that is to be mended.
    std::int32_t offset[piecePixels];
    float right[piecePixels];
    float down[piecePixels];
    /// A bit for each pixel.
    std::uint64_t toMend[piecePixels / 64];
    std::uint64_t outside[piecePixels / 64];
};

struct Reading {
    const std::byte* first;
    std::size_t stride;
    std::size_t pixel;
};

/// Copies `Word` bytes for each pixel or, with 0, exactly its own. What it writes past a pixel, the
/// next one overwrites.
template <std::size_t Word>
void takeNearest(const Reading from, const Places& places, std::size_t count, std::byte* into) {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < count; ++i, into += from.pixel) {
        std::memcpy(into, from.first + places.offset[i], Word > 0 ? Word : from.pixel);
    }
}

template <bool Careful> HWY_INLINE Floats between(Floats from, Floats to, Floats share) {
    const Floats plain = hn::MulAdd(share, to - from, from);
    if constexpr (Careful) {
        // A pixel of no weight may be NaN, and the difference of two may be infinite.
        const Floats weighed = hn::MulAdd(share, to, (all(1.0F) - share) * from);
        return hn::IfThenElse(share == all(0.0F), from,
                              hn::IfThenElse(hn::IsFinite(plain), plain, weighed));
    } else {
        return plain;
    }
}

/// Between samples that are side by side at `offset` in a block, and lanes of 32 bits.
template <typename T> Vec<std::uint8_t> slotShuffle(bool toLanes, std::size_t offset = 0) {
    std::uint8_t order[blockBytes];
    std::fill_n(order, blockBytes, std::uint8_t{0x80});
    for (std::size_t byte = 0; byte < 4 * sizeof(T); ++byte) {
        const std::size_t inLane = byte / sizeof(T) * 4 + byte % sizeof(T);
        order[toLanes ? inLane : byte] =
            static_cast<std::uint8_t>(toLanes ? byte + offset : inLane);
    }
    return hn::LoadDup128(Tag<std::uint8_t>(), order);
}

/// Of up to four channels, which begin at `from.first`. With `Paired`, one block holds those of a
/// pixel and of the next. It writes four samples for each pixel, of whole vectors of pixels.
template <typename T, bool Paired, bool Careful = false>
void blendFour(const Reading from, const Places& places, std::size_t count,
               std::byte* const output) {
    // Bytes go along a row by one multiplication of 16-bit pairs, within 0.008 of a level.
    constexpr bool inWords = Paired && sizeof(T) == 1;
    constexpr int whole = inWords ? 1 << 14 : 1;
    const auto lefts = slotShuffle<T>(true);
    const auto rights = Paired ? slotShuffle<T>(true, from.pixel) : lefts;
    const auto both = as<std::uint8_t>((as<std::uint32_t>(lefts) & all<std::uint32_t>(0xFFFF)) |
                                       hn::ShiftLeft<16>(as<std::uint32_t>(rights)));
    const auto packed = slotShuffle<T>(false);
    std::size_t pitch[blocksInVector];
    for (std::size_t block = 0; block < blocksInVector; ++block) {
        pitch[block] = block * from.pixel;
    }
    const Wholes blockOfLane = hn::ShiftRight<2>(hn::Iota(Tag<std::int32_t>(), 0));
    Floats nanIfAnyIsNotFinite = all(0.0F);
    std::byte* into = output;
    for (std::size_t i = 0; i < count; i += lanes<float>) {
        Floats rightShares = load(places.right + i);
        if constexpr (inWords) {
            const Wholes share = nearest(rightShares * all<float>(whole));
            rightShares = as<float>(hn::ShiftLeft<16>(share) | (all(whole) - share));
        }
        const Floats downShares = load(places.down + i);
        HWY_UNROLL(4)
        for (std::size_t first = 0; first < lanes<float>; first += blocksInVector) {
            const std::int32_t* offsets = places.offset + i + first;
            const auto own = hn::IndicesFromVec(
                Tag<float>(), blockOfLane + all(static_cast<std::int32_t>(first)));
            const Floats right = hn::TableLookupLanes(rightShares, own);
            const auto row = [&](const std::byte* start) HWY_ATTR {
                const auto left = loadBlocks(start, offsets);
                const auto next = Paired ? left : loadBlocks(start + from.pixel, offsets);
                if constexpr (isFloat<T>) {
                    return between<Careful>(as<float>(left), as<float>(next), right);
                } else if constexpr (inWords) {
                    Wholes odd = all(0);
                    const Wholes even = hn::ReorderWidenMulAccumulate(
                        Tag<std::int32_t>(), as<std::int16_t>(hn::TableLookupBytesOr0(left, both)),
                        as<std::int16_t>(right), all(0), odd);
                    return hn::ConvertTo(Tag<float>(), hn::RearrangeToOddPlusEven(even, odd));
                } else {
                    const auto widened = [](auto blocks, auto shuffle) HWY_ATTR {
                        return hn::ConvertTo(Tag<float>(), as<std::int32_t>(hn::TableLookupBytesOr0(
                                                               blocks, shuffle)));
                    };
                    return between<false>(widened(left, lefts), widened(next, rights), right);
                }
            };
            const Floats value = between<Careful>(row(from.first), row(from.first + from.stride),
                                                  hn::TableLookupLanes(downShares, own));
            if constexpr (isFloat<T>) {
                nanIfAnyIsNotFinite = nanIfAnyIsNotFinite | (value * all(0.0F));
                storeBlocks(as<std::uint8_t>(value), into, pitch);
            } else {
                storeBlocks<4 * sizeof(T)>(
                    hn::TableLookupBytesOr0(
                        as<std::uint8_t>(hn::MulAdd(value, all(1.0F / whole), all(roundingBias))),
                        packed),
                    into, pitch);
            }
            into += blocksInVector * from.pixel;
        }
    }
    if constexpr (isFloat<T> && !Careful) {
        if (!hn::AllFalse(Tag<float>(), hn::IsNaN(nanIfAnyIsNotFinite))) {
            blendFour<T, Paired, true>(from, places, count, output);
        }
    }
}

/// Of one channel, which would leave most of a block's lanes idle.
template <typename T>
void blendGrey(const Reading from, const Places& places, std::size_t count, std::byte* into) {
    // Plain copies of a pixel with its neighbour are faster than a gather instruction.
    constexpr std::size_t pairBytes = isFloat<T> ? 8 : 4;
    std::int32_t pairs[2][piecePixels * pairBytes / 4];
    const std::size_t padded = divideRoundingUp(count, lanes<float>) * lanes<float>;
    for (std::size_t row = 0; row < 2; ++row) {
        const std::byte* start = from.first + row * from.stride;
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < padded; ++i) {
            std::memcpy(&pairs[row][i * pairBytes / 4], start + places.offset[i], pairBytes);
        }
    }
    Floats nanIfAnyIsNotFinite = all(0.0F);
    for (std::size_t i = 0; i < count; i += lanes<float>) {
        const Floats right = load(places.right + i);
        const auto row = [&](const std::int32_t* words) HWY_ATTR {
            if constexpr (isFloat<T>) {
                const Floats first = as<float>(load(words + 2 * i));
                const Floats second = as<float>(load(words + 2 * i + lanes<float>));
                return between<false>(hn::ConcatEven(Tag<float>(), second, first),
                                      hn::ConcatOdd(Tag<float>(), second, first), right);
            } else {
                const Vec<T> both = as<T>(load(words + i));
                return between<false>(hn::ConvertTo(Tag<float>(), takeSlot<T, 0>(both)),
                                      hn::ConvertTo(Tag<float>(), takeSlot<T, 1>(both)), right);
            }
        };
        const Floats value = between<false>(row(pairs[0]), row(pairs[1]), load(places.down + i));
        nanIfAnyIsNotFinite = nanIfAnyIsNotFinite | (value * all(0.0F));
        storeFloats(value, reinterpret_cast<T*>(into) + i);
    }
    if constexpr (isFloat<T>) {
        if (!hn::AllFalse(Tag<float>(), hn::IsNaN(nanIfAnyIsNotFinite))) {
            blendFour<T, false, true>(from, places, count, into);
        }
    }
}

template <typename T>
void blendLinear(const Reading from, const Places& places, std::size_t count, std::byte* into) {
    constexpr std::size_t four = 4 * sizeof(T);
    if (from.pixel == sizeof(T)) {
        blendGrey<T>(from, places, count, into);
        return;
    }
    if (from.pixel <= four) {
        blendFour<T, !isFloat<T>>(from, places, count, into);
        return;
    }
    // The last four overlap those before them.
    for (std::size_t next = 0; next < from.pixel; next += four) {
        const std::size_t at = std::min(next, from.pixel - four);
        blendFour<T, false>({from.first + at, from.stride, from.pixel}, places, count, into + at);
    }
}

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
