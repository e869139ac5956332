// Everything is in doubles: a variance is the difference of two large sums, and in floats nothing
// is left of it once samples are a few times full scale. Each column has totals of its own, so the
// width of a vector changes no result.

#include <array>
#include <cmath>

#include "cpu/compare.hpp"
#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/compare_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

using Doubles = Vec<double>;
constexpr int radius = cpu::ssimWindow / 2;
constexpr std::size_t taps = cpu::ssimWindow;
constexpr std::size_t step = lanes<double>;
/// With s = a + b and d = a - b, SSIM needs the blurs of s, d, s² and d². That is one fewer than
/// Wang's own form takes, and equal images give exactly 1.
constexpr std::size_t planes = 4;

/// exp(-i² / (2 · 1.5²)) for i from 0 to 5, scaled so that the eleven add up to 1.
constexpr std::array<double, radius + 1> weights{0.2660117248617943,   0.21300553771125366,
                                                 0.1093606895097,      0.03600077212843082,
                                                 0.007598758135239184, 0.0010283800844791099};

template <typename T> HWY_INLINE Doubles loadDoubles(const T* from) {
    const auto samples = hn::LoadU(hn::Rebind<T, Tag<double>>(), from);
    if constexpr (isFloat<T>) {
        return hn::PromoteTo(Tag<double>(), samples);
    } else {
        return hn::PromoteTo(Tag<double>(),
                             hn::PromoteTo(hn::Rebind<std::int32_t, Tag<double>>(), samples));
    }
}

template <typename T> void widen(const std::byte* samples, std::size_t count, double* to) {
    const auto* from = reinterpret_cast<const T*>(samples);
    std::size_t i = 0;
    if constexpr (std::is_same_v<T, float> || (std::is_unsigned_v<T> && sizeof(T) <= 2)) {
        for (; i + step <= count; i += step) {
            store(loadDoubles(from + i), to + i);
        }
    }
    for (; i < count; ++i) {
        to[i] = static_cast<double>(from[i]);
    }
}

/// Doubles do not hold 64-bit integers, so those are subtracted first.
template <typename T>
void subtractWide(const std::byte* first, const std::byte* second, std::size_t count, double* to) {
    const auto* a = reinterpret_cast<const T*>(first);
    const auto* b = reinterpret_cast<const T*>(second);
    for (std::size_t i = 0; i < count; ++i) {
        to[i] = static_cast<double>(static_cast<std::uint64_t>(std::max(a[i], b[i])) -
                                    static_cast<std::uint64_t>(std::min(a[i], b[i])));
    }
}

/// `tap(k)` is the vector at the window's place k.
template <typename Tap> HWY_INLINE Doubles blurred(const Tap& tap) {
    const Doubles near = all(weights[0]) * tap(5) + all(weights[1]) * (tap(4) + tap(6));
    const Doubles middle =
        all(weights[2]) * (tap(3) + tap(7)) + all(weights[3]) * (tap(2) + tap(8));
    const Doubles far = all(weights[4]) * (tap(1) + tap(9)) + all(weights[5]) * (tap(0) + tap(10));
    return near + (middle + far);
}

HWY_INLINE void addTo(double* total, Mask<double> where, Doubles value) {
    store(load(total) + hn::IfThenElseZero(where, value), total);
}

class TileComparer {
public:
    TileComparer(const cpu::ImagePair& pair, const Rect& tile, cpu::ErrorTotals* totals)
        : pair_(pair), tile_(tile), totals_(totals),
          channels_(static_cast<std::size_t>(pair.a.format.channels)), samples_(span(tile.width)),
          margin_(span(radius)), length_((samples_ + 2 * margin_ + 15) / 8 * 8),
          memory_((Ring + taps * planes) * length_ + 8) {
        // Whole cache lines, since most loads are of whole vectors from a line's start.
        lines_ = memory_.data() + (0 - reinterpret_cast<std::uintptr_t>(memory_.data()) / 8) % 8;
    }

    void run() {
        const SampleType type = pair_.a.format.type;
        const std::size_t bytes = bytesPerSample(type);
        const auto toDoubles = withAnySampleType(type, []<typename T>(T) { return &widen<T>; });
        const Rect frame = Rect::of(pair_.a.format.size());
        const Rect read = intersect(tile_.grown(radius), frame);
        const Rect centres = intersect(tile_, frame.grown(-radius));
        const std::size_t first = span(read.x) * bytes;
        const std::size_t count = span(read.width);
        const std::size_t shift = span(read.x - tile_.x + radius);
        std::fill_n(line(Inside), samples_, 1.0);
        if (!centres.empty()) {
            std::fill_n(line(Fits) + span(centres.x - tile_.x), span(centres.width), 1.0);
        }
        for (int y = read.y; y < read.bottom(); ++y) {
            const int later = std::min(y + 2, read.bottom() - 1);
            for (std::size_t byte = 0; byte < count * bytes; byte += 64) {
                prefetch(pair_.a.row(later) + first, byte);
                prefetch(pair_.b.row(later) + first, byte);
            }
            toDoubles(pair_.a.row(y) + first, count, line(A) + shift);
            toDoubles(pair_.b.row(y) + first, count, line(B) + shift);
            if (y >= tile_.y && y < tile_.bottom() && markInside(y)) {
                addErrors(y);
            }
            blurAlong(y);
            if (const int centre = y - radius;
                centre >= centres.y && centre < centres.bottom() && markInside(centre)) {
                addWindows(centre);
            }
        }
        gather();
    }

private:
    /// A, B and the planes made of them have a margin at each end. The others have none.
    enum Line : std::uint8_t {
        A,
        B,
        Planes,
        Inside = Planes + planes,
        Fits,
        Gaps,
        Count,
        Differing,
        Largest,
        LargestRow,
        Squares,
        Windows,
        Spoilt,
        Ssim,
        Ring
    };

    [[nodiscard]] std::size_t span(int pixels) const {
        return static_cast<std::size_t>(pixels) * channels_;
    }
    [[nodiscard]] double* line(std::size_t index) const { return lines_ + index * length_; }
    /// A row's planes, blurred along it, with a vector of each in turn.
    [[nodiscard]] double* kept(int y) const {
        return line(Ring + static_cast<std::size_t>(y) % taps * planes);
    }
    [[nodiscard]] cpu::PixelPlace placeOf(std::size_t sample, int y) const {
        return {tile_.x + static_cast<int>(sample / channels_), y};
    }

    /// Whether any of the row's pixels are wanted.
    bool markInside(int y) {
        if (pair_.inside == nullptr) {
            return true;
        }
        const std::vector<Span>& spans = pair_.inside->spans;
        auto at = std::partition_point(spans.begin(), spans.end(), [&](const Span& each) {
            return each.y < y || (each.y == y && each.end <= tile_.x);
        });
        std::fill_n(line(Inside), samples_, 0.0);
        const auto start = at;
        for (; at != spans.end() && at->y == y && at->begin < tile_.right(); ++at) {
            std::fill(line(Inside) + span(std::max(at->begin, tile_.x) - tile_.x),
                      line(Inside) + span(std::min(at->end, tile_.right()) - tile_.x), 1.0);
        }
        return at != start;
    }

    void addErrors(int y) {
        const SampleType type = pair_.a.format.type;
        const bool wide = type == SampleType::I64 || type == SampleType::U64;
        const double* gaps = line(Gaps);
        if (wide) {
            const std::size_t first = span(tile_.x) * bytesPerSample(type);
            (type == SampleType::I64 ? subtractWide<std::int64_t>
                                     : subtractWide<std::uint64_t>)(pair_.a.row(y) + first,
                                                                    pair_.b.row(y) + first,
                                                                    samples_, line(Gaps));
        }
        const double* rowA = line(A) + margin_;
        const double* rowB = line(B) + margin_;
        const double* inside = line(Inside);
        double* count = line(Count);
        double* differing = line(Differing);
        double* squares = line(Squares);
        double* largest = line(Largest);
        double* largestRow = line(LargestRow);
        const Doubles one = all(1.0);
        Mask<double> lone = one < one;
        for (std::size_t i = 0, end = samples_; i < end; i += step) {
            const Doubles a = load(rowA + i);
            const Doubles b = load(rowB + i);
            const Mask<double> wanted = load(inside + i) == one;
            const Doubles gap = wide ? load(gaps + i) : hn::Abs(a - b);
            // Neither holds for NaN, and equal infinities are equal.
            const Mask<double> differs = hn::And(wanted, gap > all(0.0));
            addTo(count + i, hn::Or(differs, hn::And(wanted, a == b)), one);
            addTo(differing + i, differs, one);
            addTo(squares + i, differs, gap * gap);
            const Mask<double> worse = hn::And(wanted, gap > load(largest + i));
            store(hn::IfThenElse(worse, gap, load(largest + i)), largest + i);
            store(hn::IfThenElse(worse, all<double>(y), load(largestRow + i)), largestRow + i);
            lone = hn::Or(lone, hn::Xor(hn::IsNaN(a), hn::IsNaN(b)));
        }
        for (std::size_t i = 0; !hn::AllFalse(Tag<double>(), lone) && i < samples_; ++i) {
            if (inside[i] != 0 && std::isnan(rowA[i]) != std::isnan(rowB[i])) {
                totals_[i % channels_].add({.lone = 1, .firstLone = placeOf(i, y)});
            }
        }
    }

    void blurAlong(int y) {
        const double* rowA = line(A);
        const double* rowB = line(B);
        double* made = line(Planes);
        const std::size_t length = length_;
        const std::size_t samples = samples_;
        const std::size_t channels = channels_;
        for (std::size_t i = 0, end = samples + 2 * margin_; i < end; i += step) {
            const Doubles sum = load(rowA + i) + load(rowB + i);
            const Doubles gap = load(rowA + i) - load(rowB + i);
            store(sum, made + i);
            store(gap, made + length + i);
            store(sum * sum, made + 2 * length + i);
            store(gap * gap, made + 3 * length + i);
        }
        for (std::size_t plane = 0; plane < planes; ++plane) {
            const double* from = made + plane * length;
            double* to = kept(y) + plane * step;
            for (std::size_t i = 0; i < samples; i += step) {
                store(
                    blurred([&](std::size_t k) HWY_ATTR { return load(from + i + k * channels); }),
                    to + i * planes);
            }
        }
    }

    void addWindows(int y) {
        std::array<const double*, taps> rows{};
        for (std::size_t k = 0; k < taps; ++k) {
            rows[k] = kept(y - radius + static_cast<int>(k));
        }
        // Twice Wang's constants, as s² + d² is twice a² + b².
        const Doubles c1 = all(2 * (0.01 * pair_.peak) * (0.01 * pair_.peak));
        const Doubles c2 = all(2 * (0.03 * pair_.peak) * (0.03 * pair_.peak));
        const Doubles one = all(1.0);
        const double* inside = line(Inside);
        const double* fits = line(Fits);
        double* windows = line(Windows);
        double* spoilt = line(Spoilt);
        double* total = line(Ssim);
        for (std::size_t i = 0, end = samples_; i < end; i += step) {
            std::array<Doubles, planes> mean;
            for (std::size_t plane = 0; plane < planes; ++plane) {
                const std::size_t at = i * planes + plane * step;
                mean[plane] = blurred([&](std::size_t k) HWY_ATTR { return load(rows[k] + at); });
            }
            const Doubles sum2 = mean[0] * mean[0];
            const Doubles gap2 = mean[1] * mean[1];
            const Doubles sumVariance = mean[2] - sum2;
            const Doubles gapVariance = mean[3] - gap2;
            const Doubles ssim = (sum2 - gap2 + c1) * (sumVariance - gapVariance + c2) /
                                 ((sum2 + gap2 + c1) * (sumVariance + gapVariance + c2));
            const Mask<double> wanted = load(inside + i) * load(fits + i) == one;
            const Mask<double> sound = hn::And(wanted, hn::IsFinite(ssim));
            addTo(windows + i, sound, one);
            addTo(spoilt + i, hn::AndNot(sound, wanted), one);
            addTo(total + i, sound, ssim);
        }
    }

    void gather() {
        for (std::size_t i = 0; i < samples_; ++i) {
            const auto whole = [&](Line of) { return static_cast<std::uint64_t>(line(of)[i]); };
            const double largest = line(Largest)[i];
            const cpu::PixelPlace worst = placeOf(i, static_cast<int>(line(LargestRow)[i]));
            totals_[i % channels_].add({.count = whole(Count),
                                        .differing = whole(Differing),
                                        .largest = largest,
                                        .worst = largest > 0 ? std::optional(worst) : std::nullopt,
                                        .squares = line(Squares)[i],
                                        .windows = whole(Windows),
                                        .spoiltWindows = whole(Spoilt),
                                        .ssimSum = line(Ssim)[i]});
        }
    }

    const cpu::ImagePair& pair_;
    Rect tile_;
    cpu::ErrorTotals* totals_;
    std::size_t channels_;
    std::size_t samples_;
    std::size_t margin_;
    /// Of each line, with room for a vector past its end.
    std::size_t length_;
    std::vector<double> memory_;
    double* lines_ = nullptr;
};

void compareTileOf(const cpu::ImagePair& pair, const Rect& tile, cpu::ErrorTotals* channels) {
    TileComparer(pair, tile, channels).run();
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

void compareTile(const ImagePair& pair, const Rect& tile, ErrorTotals* channels) {
    TXS_DISPATCH(compareTileOf)(pair, tile, channels);
}

} // namespace txs::cpu
#endif
