// For a piece of a row, the places in the input are found first. Then each pixel is read as a block
// of bytes, with no test. Those that lie outside the input or near its edge are mended afterwards.

#include "cpu/warp_kernels.hpp"

#include <bit>
#include <cmath>

#include "cpu/dispatch.hpp"
#include "cpu/scratch.hpp"
#define HWY_TARGET_INCLUDE "cpu/warp_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/warp_reading.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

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
                const ImageView next = readBy({area.x + x + width, area.y + top, width, pieceRows});
                for (int y = top; y < std::min(top + pieceRows, area.height); ++y) {
                    prefetchShare(next, y - top);
                    findPlaces({1.0 * (area.x + x), 1.0 * (area.y + y)}, count);
                    std::byte* into = output.crop({std::max(x, 0), y, 1, 1}).data;
                    for (std::size_t at = 0; at < piecePixels * pixel_; at += cpu::cacheLine) {
                        prefetch(into, piecePixels * pixel_ + at);
                    }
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

    /// The box around what some pieces read. Empty if the input is in the cache anyway, or if they
    /// pass over most of the box.
    [[nodiscard]] ImageView readBy(const Rect& pieces) const {
        constexpr std::size_t cachedBytes = std::size_t{1} << 20;
        if (input_.pixels.format.bytes() <= cachedBytes) {
            return {};
        }
        const Rect box = Transform{m_}.boxAround(pieces, 1, input_.area);
        return box.empty() || box.area() > 8 * pieces.area() ? ImageView() : input_.at(box);
    }

    /// The hardware does not foresee a slanting walk, so each row asks for a share of the next box.
    static HWY_INLINE void prefetchShare(const ImageView& box, int row) {
        const std::size_t bytes = box.format.rowBytes() + cpu::cacheLine - 1;
        for (int y = row; y < box.format.height; y += pieceRows) {
            for (std::size_t at = 0; at < bytes; at += cpu::cacheLine) {
                prefetch(box.row(y), at);
            }
        }
    }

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
