#include <bit>

#include "filters/windows.hpp"
#define HWY_TARGET_INCLUDE "filters/box.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// It holds the sum of a window's row.
template <typename T> using RowSum = hwy::MakeWide<T>;
/// At most two blocks of 16 bytes, as bytes are shuffled only within one.
template <typename T> using BoxTag = hn::CappedTag<T, 32 / sizeof(T)>;
template <typename T> using BoxVec = hn::Vec<BoxTag<T>>;

/// Running sums along a row, for each of up to four channels.
template <typename Sum> class Scan {
public:
    explicit Scan(std::size_t channels) {
        const auto tail = [=](std::size_t lane) { return inBlock - channels + lane % channels; };
        for (std::size_t step = 0; step < steps; ++step) {
            shifts_[step] = shuffle([by = channels << step](std::size_t lane, bool) {
                return lane >= by ? lane - by : inBlock;
            });
        }
        tails_ = shuffle([=](std::size_t lane, bool) { return tail(lane); });
        carries_ = shuffle(
            [=](std::size_t lane, bool second) { return second ? tail(tail(lane)) : tail(lane); });
    }

    /// `sums` is what it gave for the vector before.
    HWY_INLINE BoxVec<Sum> next(BoxVec<Sum> sums, BoxVec<Sum> values) const {
        HWY_UNROLL(3)
        for (const BoxVec<Sum>& shift : shifts_) {
            values = values + hn::TableLookupBytesOr0(values, shift);
        }
        if constexpr (sizeof(values) > 16) {
            values = values +
                     hn::ConcatLowerLower(tag, hn::TableLookupBytes(values, tails_), hn::Zero(tag));
            sums = hn::ConcatUpperUpper(tag, sums, sums);
        }
        return values + hn::TableLookupBytes(sums, carries_);
    }

private:
    static constexpr BoxTag<Sum> tag{};
    static constexpr std::size_t inBlock = 16 / sizeof(Sum);
    static constexpr std::size_t steps = sizeof(Sum) == 2 ? 3 : 2;

    /// Each lane takes `from(its place in its block, whether that is the second)`, or else 0.
    template <typename From> static BoxVec<Sum> shuffle(const From& from) {
        std::uint8_t bytes[32];
        for (std::size_t i = 0; i < 32; ++i) {
            const std::size_t lane = from(i % 16 / sizeof(Sum), i >= 16);
            bytes[i] = static_cast<std::uint8_t>(
                lane < inBlock ? lane * sizeof(Sum) + i % sizeof(Sum) : 0x80);
        }
        return hn::BitCast(tag, hn::LoadU(BoxTag<std::uint8_t>(), bytes));
    }

    BoxVec<Sum> shifts_[steps];
    BoxVec<Sum> tails_;
    BoxVec<Sum> carries_;
};

/// Each of these adds a row's sums to the totals, takes an old row's away, and gives the means.
/// This one is for windows of under 256 bytes, whose totals fit 16 bits. Over that range, the
/// product with the rounded-up reciprocal is the exact quotient for each odd square.
struct SmallMeans {
    using Sample = std::uint8_t;
    using Total = std::uint16_t;
    static constexpr BoxTag<Total> tag{};

    explicit SmallMeans(int count)
        : shift(31 - std::countl_zero(static_cast<std::uint32_t>(count))),
          reciprocal(hn::Set(tag, static_cast<Total>(divideRoundingUp(1 << (16 + shift), count)))),
          half(hn::Set(tag, static_cast<Total>(count / 2))) {}

    HWY_INLINE auto operator()(BoxVec<Total> entering, BoxVec<Total> leaving, Total* totals) const {
        const auto total = hn::Load(tag, totals) + (entering - leaving);
        hn::Store(total, tag, totals);
        return hn::BitCast(BoxTag<std::int16_t>(),
                           hn::ShiftRightSame(hn::MulHigh(total + half, reciprocal), shift));
    }

    int shift;
    BoxVec<Total> reciprocal;
    BoxVec<Total> half;
};

/// In windows of under 10,000 bytes or 50 words, a float's error cannot reach a half. Otherwise it
/// is `Checked`: the guess is the mean or one less, and the remainder says which. A total may pass
/// 2^31, so that guess is made from its half.
template <typename T, bool Checked> struct WideMeans {
    using Sample = T;
    using Total = std::uint32_t;
    static constexpr BoxTag<Total> tag{};
    static constexpr BoxTag<std::int32_t> whole{};
    static constexpr BoxTag<float> real{};

    explicit WideMeans(int samples)
        : share(hn::Set(real, (Checked ? 2 : 1) / static_cast<float>(samples))),
          count(hn::Set(whole, samples)), half(hn::Set(whole, samples / 2)) {}

    HWY_INLINE auto mean(BoxVec<Total> entering, BoxVec<Total> leaving, Total* totals) const {
        const auto total = hn::Load(tag, totals) + (entering - leaving);
        hn::Store(total, tag, totals);
        const auto rough =
            hn::ConvertTo(real, hn::BitCast(whole, hn::ShiftRight < Checked ? 1 : 0 > (total)));
        if constexpr (Checked) {
            const auto guess = rounded(hn::MulAdd(rough, share, hn::Set(real, -0.25F)));
            return guess - hn::VecFromMask(whole, hn::BitCast(whole, total) - guess * count > half);
        } else {
            return rounded(rough * share);
        }
    }

    HWY_INLINE auto operator()(BoxVec<RowSum<T>> entering, BoxVec<RowSum<T>> leaving,
                               Total* totals) const {
        if constexpr (sizeof(T) == 2) {
            return mean(entering, leaving, totals);
        } else {
            const auto in = hn::BitCast(tag, entering);
            const auto out = hn::BitCast(tag, leaving);
            const auto low = hn::Set(tag, 0xFFFF);
            const auto odd =
                mean(hn::ShiftRight<16>(in), hn::ShiftRight<16>(out), totals + hn::MaxLanes(tag));
            return hn::BitCast(BoxTag<std::int16_t>(),
                               mean(in & low, out & low, totals) | hn::ShiftLeft<16>(odd));
        }
    }

    static HWY_INLINE auto rounded(BoxVec<float> value) {
        const auto bias = hn::Set(real, roundingBias);
        return hn::BitCast(whole, value + bias) - hn::BitCast(whole, bias);
    }

    BoxVec<float> share;
    BoxVec<std::int32_t> count;
    BoxVec<std::int32_t> half;
};

/// The cost does not depend on the radius, but `Three` pixels are added faster than scanned.
template <typename Means, bool Three = false>
HWY_FLATTEN void boxOfIntegers(const cpu::Patch& input, const Rect& strip, MutableImageView output,
                               int radius) {
    using T = typename Means::Sample;
    using Sum = RowSum<T>;
    constexpr BoxTag<Sum> tag;
    constexpr std::size_t step = hn::MaxLanes(tag);
    const std::size_t side = 2 * static_cast<std::size_t>(radius) + 1;
    const auto channels = static_cast<std::size_t>(output.format.channels);
    const std::size_t samples = output.format.rowBytes() / sizeof(T);
    const cpu::PaddedRows rows(input, strip, radius);
    const cpu::Lines padded(1, cpu::cacheLine + rows.bytes());
    const cpu::Lines totalLine(1, samples * sizeof(typename Means::Total));
    const cpu::Lines sumLines(side, samples * sizeof(Sum));
    std::memset(padded.at(), 0, cpu::cacheLine);
    std::memset(totalLine.at(), 0, totalLine.stride());
    std::memset(sumLines.at(), 0, side * sumLines.stride());
    T* row = padded.at<T>() + cpu::cacheLine / sizeof(T);
    const T* leaving = row - channels;
    const T* entering = row + (side - 1) * channels;
    auto* totals = totalLine.at<typename Means::Total>();
    const Scan<Sum> scan(channels);
    const Means means(static_cast<int>(side * side));
    const auto widened = [=](const T* from) HWY_ATTR {
        return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<T, BoxTag<Sum>>(), from));
    };
    for (int y = -radius; y < strip.height + radius; ++y) {
        rows.copy(strip.y + y, reinterpret_cast<std::byte*>(row));
        Sum* kept = sumLines.at<Sum>(static_cast<std::size_t>(y + radius) % side);
        T* result = output.row<T>(std::max(y - radius, 0));
        const std::byte* laterInput = rows.later(strip.y + y + 2);
        const T* laterOutput = output.row<T>(std::clamp(y - radius + 2, 0, strip.height - 1));
        auto sums = hn::Zero(tag);
        for (const T* from = entering - divideRoundingUp((side - 1) * channels, step) * step;
             !Three && from < entering; from += step) {
            sums = scan.next(sums, widened(from));
        }
        const auto meansAt = [&](std::size_t i) HWY_ATTR {
            prefetch(laterInput, i * sizeof(T));
            prefetch(laterOutput, i * sizeof(T));
            sums = Three ? widened(row + i) + widened(row + channels + i) + widened(entering + i)
                         : scan.next(sums, widened(entering + i) - widened(leaving + i));
            const auto mean = means(sums, hn::Load(tag, kept + i), totals + i);
            hn::Store(sums, tag, kept + i);
            return mean;
        };
        const std::size_t whole = samples - samples % step;
        for (std::size_t i = 0; i < whole; i += step) {
            storeNarrowed(meansAt(i), result + i);
        }
        T last[step];
        storeNarrowed(meansAt(whole), last);
        std::copy_n(last, samples - whole, result + whole);
    }
}

void boxOfBytes(const cpu::Patch& input, const Rect& strip, MutableImageView output, int radius) {
    (radius == 1   ? boxOfIntegers<SmallMeans, true>
     : radius < 8  ? boxOfIntegers<SmallMeans>
     : radius < 50 ? boxOfIntegers<WideMeans<std::uint8_t, false>>
                   : boxOfIntegers<WideMeans<std::uint8_t, true>>)(input, strip, output, radius);
}

void boxOfWords(const cpu::Patch& input, const Rect& strip, MutableImageView output, int radius) {
    (radius == 1  ? boxOfIntegers<WideMeans<std::uint16_t, false>, true>
     : radius < 4 ? boxOfIntegers<WideMeans<std::uint16_t, false>>
                  : boxOfIntegers<WideMeans<std::uint16_t, true>>)(input, strip, output, radius);
}

void divideRow(const float* sums, float count, std::size_t samples, float* means) {
    forEachBlock<lanes<float>>(
        samples, [=](std::size_t i) HWY_ATTR { store(load(sums + i) / all(count), means + i); });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

void copyChannels(ImageView from, int fromFirst, MutableImageView to, int toFirst, int count) {
    const std::size_t sample = bytesPerSample(from.format.type);
    const auto at = [sample](const auto& view, int x, int y, int channel) {
        return view.row(y) + static_cast<std::size_t>(x * view.format.channels + channel) * sample;
    };
    for (int y = 0; y < from.format.height; ++y) {
        for (int x = 0; x < from.format.width; ++x) {
            std::memcpy(at(to, x, y, toFirst), at(from, x, y, fromFirst),
                        static_cast<std::size_t>(count) * sample);
        }
    }
}

/// A hyperstack is taken four channels at a time.
void boxOfWholeNumbers(const cpu::Patch& input, const Rect& strip, MutableImageView output,
                       int radius) {
    const ImageFormat& format = output.format;
    const auto box =
        format.type == SampleType::U8 ? TXS_DISPATCH(boxOfBytes) : TXS_DISPATCH(boxOfWords);
    if (format.channels <= 4) {
        box(input, strip, output, radius);
        return;
    }
    const Rect read = intersect(strip.grown(radius), input.area);
    for (int first = 0; first < format.channels; first += 4) {
        const int count = std::min(format.channels - first, 4);
        Image part({read.width, read.height, count, format.type});
        Image means(part.format().resized(strip.size()));
        copyChannels(input.at(read), first, part.view(), 0, count);
        box({part.view(), read, input.frame}, strip, means.view(), radius);
        copyChannels(means.view(), 0, output, first, count);
    }
}

void boxOfFloats(const cpu::Patch& input, const Rect& strip, MutableImageView output, int radius) {
    const std::size_t side = 2 * static_cast<std::size_t>(radius) + 1;
    const std::size_t bytes = output.format.rowBytes();
    const cpu::PaddedRows rows(input, strip, radius);
    const cpu::FoldAlong along(cpu::Fold::sumOfFloats(), side, output.format.pixelBytes(), bytes);
    cpu::FoldAcross across(cpu::Fold::sumOfFloats(), side, bytes, strip.y - radius);
    const cpu::Lines sums(1, bytes);
    const auto divide = TXS_DISPATCH(divideRow);
    for (int y = -radius; y < strip.height + radius; ++y) {
        along.run(rows.row(strip.y + y), across.next());
        across.take(y < radius ? nullptr : sums.at());
        if (y >= radius) {
            divide(sums.at<float>(), static_cast<float>(side * side), bytes / sizeof(float),
                   output.row<float>(y - radius));
        }
    }
}

std::vector<ShaderPass> boxPasses(SampleType type, int radius) {
    const int side = 2 * radius + 1;
    if (type == SampleType::F32) {
        return squarePasses(cpu::Fold::Kind::Sum, radius, type, static_cast<float>(side * side));
    }
    // A run's first window costs its side.
    const int length = std::max(side, 8);
    ShaderPass along{.file = "filter/box.glsl", .entry = "boxRun", .constants = {0}};
    ShaderPass across{.file = "filter/box.glsl", .entry = "boxRun", .constants = {1}};
    along.run = {length, 1};
    along.type = SampleType::U32;
    across.run = {1, length};
    along.taps = across.taps = 3;
    return {along, across};
}

void planBox(Planning& step) {
    const SampleType type = step.input().type;
    const int radius = step.whole("radius");
    const auto kernel = [=](std::span<const cpu::Patch> inputs, const Rect& area,
                            MutableImageView output) {
        const bool floats = type == SampleType::F32;
        const int width =
            cpu::widthInCache(2 * static_cast<std::size_t>(radius) + 2,
                              (floats ? 1 : 2) * output.format.pixelBytes(), 4 * radius);
        cpu::forEachStrip(area, output, width, [&](const Rect& strip, MutableImageView part) {
            (floats ? boxOfFloats : boxOfWholeNumbers)(inputs.front(), strip, part, radius);
        });
    };
    FilterPlan plan = planOverWindow(step, radius, kernel, boxPasses(type, radius));
    // The order in which floats are added follows their place.
    plan.period = type == SampleType::F32 ? 2 * radius + 1 : 1;
    step.add(std::move(plan));
}

} // namespace

Definition boxFilter() {
    return {.name = "box",
            .summary = "Takes the mean of a square window",
            .group = Group::Smooth,
            .words = "blur mean average uniform smooth",
            .parameters = {radiusParameter("of the window, in pixels", 100, 30)},
            .example = "radius=5",
            .symmetric = true,
            .plan = planBox};
}

} // namespace txs::filters
#endif
