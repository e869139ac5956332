#include <array>
#include <utility>

#include "filters/median_counts.hpp"
#include "filters/windows.hpp"
#define HWY_TARGET_INCLUDE "filters/median.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

// Once the rows of a window and then its columns are sorted, the median lies on or next to the
// rising diagonal. Each row is sorted only once, for all of the windows that hold it.

/// Floats are sorted as integers, which puts NaN above infinity on every device.
template <typename T> using Key = std::conditional_t<isFloat<T>, std::int32_t, T>;

template <typename V> HWY_INLINE V flipNegatives(V bits) {
    return bits ^ (hn::BroadcastSignBit(bits) & hn::Set(hn::DFromV<V>(), 0x7FFFFFFF));
}

template <typename D, typename T> HWY_INLINE auto loadKeys(D tag, const T* from) {
    const auto values = hn::LoadU(tag, from);
    if constexpr (isFloat<T>) {
        return flipNegatives(hn::BitCast(
            hn::RebindToSigned<D>(), hn::IfThenElse(hn::IsNaN(values), hn::Abs(values), values)));
    } else {
        return values;
    }
}

template <typename D, typename V, typename T> HWY_INLINE void storeKeys(D tag, V keys, T* to) {
    if constexpr (isFloat<T>) {
        hn::StoreU(hn::BitCast(tag, flipNegatives(keys)), tag, to);
    } else {
        hn::StoreU(keys, tag, to);
    }
}

template <typename V> HWY_INLINE void order(V& low, V& high) {
    const V least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
}

template <typename V> HWY_INLINE void sort(V (&v)[3]) {
    order(v[0], v[1]), order(v[1], v[2]), order(v[0], v[1]);
}

template <typename V> HWY_INLINE void sort(V (&v)[5]) {
    order(v[0], v[3]), order(v[1], v[4]), order(v[0], v[2]), order(v[1], v[3]), order(v[0], v[1]);
    order(v[2], v[4]), order(v[1], v[2]), order(v[3], v[4]), order(v[2], v[3]);
}

template <typename V> HWY_INLINE V medianOf(V (&v)[5][5]) {
    V diagonal[5] = {v[0][4], v[1][3], v[2][2], v[3][1], v[4][0]};
    sort(diagonal);
    V last[3] = {hn::Max(hn::Max(v[0][3], v[1][2]), hn::Max(v[2][1], v[3][0])), diagonal[2],
                 hn::Min(hn::Min(v[1][4], v[2][3]), hn::Min(v[3][2], v[4][1]))};
    sort(last);
    return last[1];
}

/// Two rows of 3x3 medians, which share the sorting of the two rows between them.
template <typename T> struct RowPair {
    std::array<const T*, 4> rows;
    std::array<T*, 2> output;
    std::size_t lead;

    /// `left` and `right` lead from a sample to its neighbours.
    template <typename D>
    HWY_INLINE void run(D tag, std::ptrdiff_t i, std::ptrdiff_t left, std::ptrdiff_t right) const {
        const std::ptrdiff_t offsets[3] = {i + left, i, i + right};
        if constexpr (isFloat<T>) {
            // Making keys costs more than the sorting, and only a NaN needs them.
            auto total = hn::Zero(tag);
            const auto plain = [&](std::size_t y, std::size_t x)
                                   HWY_ATTR { return hn::LoadU(tag, rows[y] + offsets[x]); };
            HWY_UNROLL(4)
            for (std::size_t y = 0; y < 4; ++y) {
                total = total + (plain(y, 0) + plain(y, 1) + plain(y, 2));
            }
            if (hn::AllFalse(tag, hn::IsNaN(total))) {
                select(plain,
                       [&](auto median, T* to) HWY_ATTR { hn::StoreU(median, tag, to + i); });
                return;
            }
        }
        select([&](std::size_t y, std::size_t x)
                   HWY_ATTR { return loadKeys(tag, rows[y] + offsets[x]); },
               [&](auto median, T* to) HWY_ATTR { storeKeys(tag, median, to + i); });
    }

    template <typename Tap, typename Write>
    HWY_INLINE void select(const Tap& tap, const Write& write) const {
        using V = decltype(tap(0, 0));
        V sorted[4][3];
        HWY_UNROLL(4)
        for (std::size_t y = 0; y < 4; ++y) {
            sorted[y][0] = tap(y, 0);
            sorted[y][1] = tap(y, 1);
            sorted[y][2] = tap(y, 2);
            sort(sorted[y]);
        }
        const V low = hn::Max(sorted[1][0], sorted[2][0]);
        const V high = hn::Min(sorted[1][2], sorted[2][2]);
        order(sorted[1][1], sorted[2][1]);
        const auto with = [&](const V(&outer)[3]) HWY_ATTR {
            V diagonal[3] = {hn::Max(low, outer[0]),
                             hn::Max(sorted[1][1], hn::Min(sorted[2][1], outer[1])),
                             hn::Min(high, outer[2])};
            sort(diagonal);
            return diagonal[1];
        };
        // A last row that has no partner is given as both, so its own result goes last.
        write(with(sorted[3]), output[1]);
        write(with(sorted[0]), output[0]);
    }

    /// The last vector overlaps the one before it.
    template <std::size_t Lanes>
    HWY_INLINE void runAll(std::ptrdiff_t first, std::ptrdiff_t end, std::ptrdiff_t left,
                           std::ptrdiff_t right) const {
        constexpr auto step = static_cast<std::ptrdiff_t>(Lanes);
        for (std::ptrdiff_t i = first; i < end; i += step) {
            // The hardware is slow to foresee the next two rows.
            prefetch(rows[2] + i, lead);
            prefetch(rows[3] + i, lead);
            run(hn::CappedTag<T, Lanes>(), std::min(i, end - step), left, right);
        }
    }
};

/// It reads the input where it lies, as keeping sorted rows costs more than sorting them again.
template <typename T>
HWY_FLATTEN void medianOfNine(std::span<const cpu::Patch> inputs, const Rect& area,
                              MutableImageView output) {
    const cpu::Patch& input = inputs.front();
    const std::ptrdiff_t channels = output.format.channels;
    const std::ptrdiff_t next = input.frame.width > 1 ? channels : 0;
    const std::ptrdiff_t samples = area.width * channels;
    const std::ptrdiff_t first = area.x == 0 ? channels : 0;
    const std::ptrdiff_t end =
        std::max(first, area.right() == input.frame.width ? samples - channels : samples);
    const auto rowAt = [&](int y) {
        const int last = input.frame.height - 1;
        y = std::min(y, area.bottom());
        y = std::clamp(y < 0 ? 1 : y > last ? last - 1 : y, 0, last);
        return input.pixels.row<T>(y - input.area.y) + (area.x - input.area.x) * channels;
    };
    for (int y = 0; y < area.height; y += 2) {
        const int top = area.y + y;
        const RowPair<T> pair{{rowAt(top - 1), rowAt(top), rowAt(top + 1), rowAt(top + 2)},
                              {output.row<T>(y), output.row<T>(std::min(y + 1, area.height - 1))},
                              2 * input.pixels.stride};
        constexpr std::size_t fewer = 16 / sizeof(T);
        // NOLINTNEXTLINE(bugprone-branch-clone): they are the same only where a vector is 16 bytes.
        if (std::cmp_greater_equal(end - first, lanes<T>)) {
            pair.template runAll<lanes<T>>(first, end, -next, next);
        } else if (std::cmp_greater_equal(end - first, fewer)) {
            pair.template runAll<fewer>(first, end, -next, next);
        } else {
            pair.template runAll<1>(first, end, -next, next);
        }
        pair.template runAll<1>(0, first, next, next);
        pair.template runAll<1>(end, samples, -next, -next);
    }
}

constexpr std::size_t side = 5;

/// Keeps one plane for each rank.
template <typename T> void sortAlong(const cpu::Strip& strip, const void* padded, void* kept) {
    const T* row = static_cast<const T*>(padded);
    auto* planes = static_cast<Key<T>*>(kept);
    const std::size_t samples = strip.samples;
    const std::size_t channels = strip.channels;
    const void* later = strip.laterInput;
    for (std::size_t i = 0; i < samples; i += lanes<T>) {
        prefetch(later, i * sizeof(T));
        Vec<Key<T>> keys[side];
        HWY_UNROLL(5)
        for (std::size_t x = 0; x < side; ++x) {
            keys[x] = loadKeys(Tag<T>(), row + i + x * channels);
        }
        sort(keys);
        HWY_UNROLL(5)
        for (std::size_t rank = 0; rank < side; ++rank) {
            store(keys[rank], planes + rank * samples + i);
        }
    }
}

template <typename T>
void selectAcross(const cpu::Strip& strip, const void* const* kept, const void* /*original*/,
                  void* HWY_RESTRICT output) {
    const std::size_t samples = strip.samples;
    const void* later = strip.laterOutput;
    for (std::size_t i = 0; i < samples; i += lanes<T>) {
        prefetch(later, i * sizeof(T));
        Vec<Key<T>> window[side][side];
        HWY_UNROLL(5)
        for (std::size_t rank = 0; rank < side; ++rank) {
            HWY_UNROLL(5)
            for (std::size_t y = 0; y < side; ++y) {
                window[rank][y] = load(static_cast<const Key<T>*>(kept[y]) + rank * samples + i);
            }
            sort(window[rank]);
        }
        storeKeys(Tag<T>(), medianOf(window), static_cast<T*>(output) + i);
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

void planMedian(Planning& step) {
    const SampleType type = step.input().type;
    const int radius = step.whole("radius");
    if (radius > 2) {
        step.add(planOverWindow(step, radius, medianByCounts(radius), medianPasses(type, radius)));
        return;
    }
    const cpu::WindowKernel wide{.radius = 2,
                                 .keptBytesPerSample = 5 * bytesPerSample(type),
                                 .alongRow = TXS_DISPATCH_FOR(type, sortAlong),
                                 .acrossRows = TXS_DISPATCH_FOR(type, selectAcross),
                                 .keepsAlpha = false};
    FilterPlan plan = windowPlan(
        step, radius, radius == 1 ? TXS_DISPATCH_FOR(type, medianOfNine) : cpu::windowFilter(wide));
    plan.keepsAlpha = false;
    step.add(std::move(plan));
}

} // namespace

Definition medianFilter() {
    return {.name = "median",
            .summary = "Takes the median of a square window",
            .group = Group::Smooth,
            .words = "blur denoise despeckle salt pepper noise",
            .parameters = {radiusParameter("of the window, in pixels", 100, 10)},
            .symmetric = true,
            .plan = planMedian};
}

} // namespace txs::filters
#endif
