// For a piece of a row, the places in the input are found first. Then each pixel is read as a block
// of bytes, with no test. Those that lie outside the input or near its edge are mended afterwards.

#include "cpu/warp_kernels.hpp"

#include <bit>
#include <cmath>

#include "cpu/dispatch.hpp"
#include "cpu/scratch.hpp"
#define HWY_TARGET_INCLUDE "cpu/warp_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/byte_blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

using Wholes = Vec<std::int32_t>;

constexpr std::size_t piecePixels = 128;
/// Pieces lie above each other for this many rows, so that a turned input is read from the cache.
constexpr int pieceRows = 32;
/// No frame reaches this far.
constexpr double farthest = 0x1p19 - 2;
constexpr double halfStep = 0.5 / (1 << cpu::warpPlaceBits);
constexpr int fractionBits = 30;

/// Along one axis, for each pixel of a piece.
struct AxisPlaces {
    std::int32_t whole[piecePixels];
    /// In units of 2^-fractionBits.
    std::int32_t fraction[piecePixels];

    static std::array<std::int32_t, 2> split(double place) {
        const auto units = static_cast<std::int64_t>(place * (1 << fractionBits));
        return {static_cast<std::int32_t>(units >> fractionBits),
                static_cast<std::int32_t>(units & ((1 << fractionBits) - 1))};
    }

    /// Adding the bias leaves a double's whole part in its upper word, and its fraction in the
    /// lower.
    HWY_INLINE void set(std::size_t at, Vec<double> first, Vec<double> second) {
        constexpr double bias = 0x1.8p20;
        constexpr std::int32_t upperWordOfBias = 0x41380000;
        const auto biased = [](Vec<double> place) HWY_ATTR {
            // NaN, on the horizon, is far too.
            return as<std::int32_t>(
                hn::IfThenElse(hn::Abs(place) < all(farthest), place, all(-farthest)) + all(bias));
        };
        const Tag<std::int32_t> words;
        const auto lower = as<std::uint32_t>(hn::ConcatEven(words, biased(second), biased(first)));
        store(as<std::int32_t>(hn::ShiftRight<32 - fractionBits>(lower)), fraction + at);
        store(hn::ConcatOdd(words, biased(second), biased(first)) - all(upperWordOfBias),
              whole + at);
    }
};

HWY_INLINE Floats shareOf(Wholes fraction) {
    const Wholes kept =
        fraction & all((1 << fractionBits) - (1 << (fractionBits - cpu::warpPlaceBits)));
    return hn::ConvertTo(Tag<float>(), kept) * all(1.0F / (1 << fractionBits));
}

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

class Warper {
public:
    Warper(const Transform& places, bool linear, ImageView outside, const cpu::Patch& input)
        : m_(places.matrix), linear_(linear), input_(input), pixel_(outside.format.pixelBytes()) {
        const SampleType type = outside.format.type;
        take_ = linear                 ? (type == SampleType::U8    ? blendLinear<std::uint8_t>
                                          : type == SampleType::U16 ? blendLinear<std::uint16_t>
                                                                    : blendLinear<float>)
                : pixel_ <= 4          ? takeNearest<4>
                : pixel_ <= blockBytes ? takeNearest<blockBytes>
                                       : takeNearest<0>;
        const std::size_t rowBytes = piecePixels * pixel_ + blockBytes;
        thread_local cpu::Scratch scratch;
        row_ = scratch.atLeast(7 * rowBytes);
        padding_ = row_ + rowBytes;
        mended_ = padding_ + rowBytes;
        corners_ = mended_ + rowBytes;
        for (std::size_t i = 0; i < piecePixels; ++i) {
            std::memcpy(padding_ + i * pixel_, outside.data, pixel_);
        }

        // A block may run on into the next row, if nothing lies between them.
        const int spare = linear ? 1 : 0;
        const auto beyond =
            static_cast<int>((blockBytes - 1) / pixel_) + (pixel_ > blockBytes ? 1 : 0);
        const ImageView& view = input.pixels;
        const bool runsOn = view.contiguous() && input.area.width > beyond;
        if (view.stride * static_cast<std::size_t>(input.area.height) < INT32_MAX) {
            safe_ = {input.area.width - spare - (runsOn ? 0 : beyond), input.area.height - spare};
            safeInLastRow_ = input.area.width - spare - beyond;
        }
        stepsEvenly_ = m_[6] == 0 && m_[7] == 0 && m_[8] == 1 &&
                       std::max(std::abs(m_[0]), std::abs(m_[3])) * piecePixels < farthest;
        for (std::size_t i = 0; stepsEvenly_ && i < piecePixels; ++i) {
            for (std::size_t axis = 0; axis < 2; ++axis) {
                const auto [whole, fraction] =
                    AxisPlaces::split(m_[3 * axis] * static_cast<double>(i));
                steps_[axis].whole[i] = whole;
                steps_[axis].fraction[i] = fraction;
            }
            stepOffsets_[i] = static_cast<std::int32_t>(
                steps_[0].whole[i] * static_cast<std::int64_t>(pixel_) +
                steps_[1].whole[i] * static_cast<std::int64_t>(view.stride));
        }
    }

    /// Pieces start at the same columns whatever the area, as their places are rounded from there.
    void run(const Rect& area, MutableImageView output) {
        constexpr int width = piecePixels;
        for (int top = 0; top < area.height; top += pieceRows) {
            for (int x = -(area.x % width); x < area.width; x += width) {
                const auto count = static_cast<std::size_t>(std::min(width, area.width - x));
                const auto unwanted = static_cast<std::size_t>(std::max(-x, 0));
                // It may write a little past its end, if the next piece will cover that.
                const bool spills = x >= 0 && area.width - x >= int{piecePixels + blockBytes};
                for (int y = top; y < std::min(top + pieceRows, area.height); ++y) {
                    findPlaces({1.0 * (area.x + x), 1.0 * (area.y + y)}, count);
                    std::byte* into = output.crop({std::max(x, 0), y, 1, 1}).data;
                    fillPiece(count, spills ? into : row_);
                    if (!spills) {
                        std::memcpy(into, row_ + unwanted * pixel_, (count - unwanted) * pixel_);
                    }
                }
            }
        }
    }

private:
    /// For each axis, the whole part and the fraction of the first pixel's place.
    using Starts = std::array<std::array<std::int32_t, 2>, 2>;

    /// Of the pixels from `first` on, with nothing added.
    void computeEach(Point first, std::size_t count) {
        const std::array<double, 9> m = m_;
        const std::size_t padded = divideRoundingUp(count, lanes<float>) * lanes<float>;
        // In two loops, as one would wait on its own long chains of results.
        double places[2][piecePixels];
        Vec<double> columns = hn::Iota(Tag<double>(), first.x);
        for (std::size_t i = 0; i < padded;
             i += lanes<double>, columns += all(double{lanes<double>})) {
            const auto row = [&](std::size_t at) HWY_ATTR {
                return hn::MulAdd(columns, all(m[at]), all(m[at + 1] * first.y + m[at + 2]));
            };
            const auto scale = all(1.0) / row(6);
            store(row(0) * scale, places[0] + i);
            store(row(3) * scale, places[1] + i);
        }
        for (std::size_t axis = 0; axis < 2; ++axis) {
            for (std::size_t i = 0; i < padded; i += lanes<float>) {
                steps_[axis].set(i, load(places[axis] + i), load(places[axis] + i + lanes<double>));
            }
        }
    }

    /// Whether every pixel of a whole piece is far enough from the edges. Its ends tell.
    [[nodiscard]] bool liesInside(const Starts& starts) const {
        const auto fits = [&](std::size_t axis, int end) {
            const auto [least, most] = std::minmax({0, steps_[axis].whole[piecePixels - 1]});
            return starts[axis][0] + least >= 0 && starts[axis][0] + most + 1 < end;
        };
        return stepsEvenly_ && fits(0, safe_.width) && fits(1, safe_.height - 1);
    }

    void findPlacesInside(const Starts starts, std::size_t count) {
        const std::array<std::int32_t, 2> units{static_cast<std::int32_t>(pixel_),
                                                static_cast<std::int32_t>(input_.pixels.stride)};
        const Wholes first = all(starts[0][0] * units[0] + starts[1][0] * units[1]);
        const bool linear = linear_;
        for (std::size_t i = 0; i < count; i += lanes<float>) {
            const auto carried = [&](std::size_t axis, float* shares) HWY_ATTR {
                const Wholes sum = load(steps_[axis].fraction + i) + all(starts[axis][1]);
                if (linear) {
                    store(shareOf(sum), shares + i);
                }
                return hn::IfThenElseZero(sum > all((1 << fractionBits) - 1), all(units[axis]));
            };
            store(first + load(stepOffsets_ + i) + carried(0, places_.right) +
                      carried(1, places_.down),
                  places_.offset + i);
        }
    }

    void findPlaces(Point first, std::size_t count) {
        if (!stepsEvenly_) {
            computeEach(first, count);
        }
        const auto startOf = [&](std::size_t at, int origin) {
            const double start =
                stepsEvenly_ ? m_[at] * first.x + (m_[at + 1] * first.y + m_[at + 2]) : 0;
            const auto [whole, fraction] =
                AxisPlaces::split(std::clamp(start, -2 * farthest, 2 * farthest) + halfStep);
            return std::array{whole - origin, fraction};
        };
        const Starts starts{startOf(0, input_.area.x), startOf(3, input_.area.y)};
        const auto stride = all(static_cast<std::uint32_t>(input_.pixels.stride));
        const auto pixel = all(static_cast<std::uint32_t>(pixel_));
        const auto before = all(linear_ ? -2 : -1);
        const Size size = input_.area.size();
        const Size safe = safe_;
        const int safeInLastRow = safeInLastRow_;
        std::fill_n(places_.toMend, piecePixels / 64, 0);
        std::fill_n(places_.outside, piecePixels / 64, 0);
        if (liesInside(starts)) {
            findPlacesInside(starts, count);
            return;
        }
        for (std::size_t i = 0; i < count; i += lanes<float>) {
            const auto along = [&](std::size_t axis, float* shares) HWY_ATTR {
                const Wholes sum = load(steps_[axis].fraction + i) + all(starts[axis][1]);
                store(shareOf(sum), shares + i);
                return load(steps_[axis].whole + i) + all(starts[axis][0]) +
                       hn::ShiftRight<fractionBits>(sum);
            };
            const Wholes x = along(0, places_.right);
            const Wholes y = along(1, places_.down);
            const auto within = [&](Wholes after, Wholes right, int bottom) HWY_ATTR {
                return hn::And(hn::Min(x, y) > after, hn::And(x < right, y < all(bottom)));
            };
            Wholes offsets =
                as<std::int32_t>(as<std::uint32_t>(y) * stride + as<std::uint32_t>(x) * pixel);
            if (!hn::AllTrue(Tag<std::int32_t>(),
                             within(all(-1), all(safe.width), safe.height - 1))) {
                const auto mark = [&](Mask<std::int32_t> lanesOf, std::uint64_t* bits) HWY_ATTR {
                    std::uint8_t bytes[8] = {};
                    hn::StoreMaskBits(Tag<std::int32_t>(), hn::Not(lanesOf), bytes);
                    bits[i / 64] |= (bytes[0] + std::uint64_t{256} * bytes[1]) << i % 64;
                };
                const Wholes right =
                    hn::IfThenElse(y == all(safe.height - 1), all(safeInLastRow), all(safe.width));
                const auto inside = within(all(-1), right, safe.height);
                offsets = hn::IfThenElseZero(inside, offsets);
                mark(inside, places_.toMend);
                mark(within(before, all(size.width), size.height), places_.outside);
                store(x, places_.x + i);
                store(y, places_.y + i);
            }
            store(offsets, places_.offset + i);
        }
    }

    void fillPiece(std::size_t count, std::byte* into) {
        std::size_t toMend = 0;
        for (const std::uint64_t bits : places_.toMend) {
            toMend += static_cast<std::size_t>(std::popcount(bits));
        }
        // Offset 0 is safe if any is.
        if (toMend < divideRoundingUp(count, lanes<float>) * lanes<float>) {
            take_({input_.pixels.data, input_.pixels.stride, pixel_}, places_, count, into);
        }
        std::array<std::size_t, piecePixels> nearEdge;
        std::size_t edges = 0;
        for (std::size_t word = 0; toMend > 0 && word < piecePixels / 64; ++word) {
            for (std::uint64_t bits = places_.outside[word]; bits != 0;
                 bits &= bits + (bits & -bits)) {
                const int first = std::countr_zero(bits);
                std::memcpy(into + (64 * word + static_cast<std::size_t>(first)) * pixel_, padding_,
                            static_cast<std::size_t>(std::countr_one(bits >> first)) * pixel_);
            }
            for (std::uint64_t bits = places_.toMend[word] & ~places_.outside[word]; bits != 0;
                 bits &= bits - 1) {
                nearEdge[edges++] = 64 * word + static_cast<std::size_t>(std::countr_zero(bits));
            }
        }
        if (edges > 0) {
            mend(std::span(nearEdge).first(edges), into);
        }
    }

    /// The pixels that each reads are copied to two rows of their own, and taken from there.
    void mend(std::span<const std::size_t> pixels, std::byte* into) {
        const std::size_t stride = 2 * piecePixels * pixel_;
        std::fill_n(places_.offset, divideRoundingUp(pixels.size(), lanes<float>) * lanes<float>,
                    0);
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            for (int corner = 0; corner < (linear_ ? 4 : 1); ++corner) {
                const Rect place{places_.x[pixels[i]] + corner % 2,
                                 places_.y[pixels[i]] + corner / 2, 1, 1};
                const bool inside = !intersect(place, Rect::of(input_.area.size())).empty();
                std::memcpy(corners_ + (corner < 2 ? 0 : stride) +
                                (2 * i + (corner % 2 == 0 ? 0 : 1)) * pixel_,
                            inside ? input_.pixels.crop(place).data : padding_, pixel_);
            }
            places_.offset[i] = static_cast<std::int32_t>(2 * i * pixel_);
            places_.right[i] = places_.right[pixels[i]];
            places_.down[i] = places_.down[pixels[i]];
        }
        take_({corners_, stride, pixel_}, places_, pixels.size(), mended_);
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            std::memcpy(into + pixels[i] * pixel_, mended_ + i * pixel_, pixel_);
        }
    }

    std::array<double, 9> m_;
    bool linear_;
    cpu::Patch input_;
    std::size_t pixel_;
    void (*take_)(Reading, const Places&, std::size_t, std::byte*) = nullptr;
    /// The columns and rows at which whole blocks can be read.
    Size safe_{};
    int safeInLastRow_ = 0;
    /// `steps_` are then the same for every piece, and count from its first pixel's place.
    bool stepsEvenly_ = false;
    std::array<AxisPlaces, 2> steps_;
    /// Their whole parts, in bytes.
    std::int32_t stepOffsets_[piecePixels];
    Places places_;
    std::byte* row_;
    std::byte* padding_;
    std::byte* mended_;
    std::byte* corners_;
};

void warp(const Transform& places, bool linear, ImageView outside, const cpu::Patch& input,
          const Rect& area, MutableImageView output) {
    Warper(places, linear, outside, input).run(area, output);
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

Transform warpPlaces(const Transform& outputToInput, bool linear) {
    const double back = linear ? -0.5 : 0;
    Transform places =
        Transform::shift(0.5, 0.5).then(outputToInput).then(Transform::shift(back, back));
    if (places.matrix[6] == 0 && places.matrix[7] == 0) {
        const double depth = places.matrix[8];
        for (double& entry : places.matrix) {
            entry /= depth;
        }
    }
    return places;
}

AreaKernel warpKernel(const Transform& places, bool linear, std::shared_ptr<const Image> outside) {
    return [=, outside = std::move(outside), kernel = TXS_DISPATCH(warp)](
               std::span<const Patch> inputs, const Rect& area, MutableImageView output) {
        kernel(places, linear, outside->view(), inputs.front(), area, output);
    };
}

} // namespace txs::cpu
#endif
