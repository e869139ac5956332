#include "filters/built_in.hpp"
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

HWY_INLINE Vec<std::int32_t> flipNegatives(Vec<std::int32_t> bits) {
    return bits ^ (hn::BroadcastSignBit(bits) & all(0x7FFFFFFF));
}

template <typename T> HWY_INLINE Vec<Key<T>> loadKeys(const T* from) {
    if constexpr (isFloat<T>) {
        const Floats values = load(from);
        return flipNegatives(
            as<std::int32_t>(hn::IfThenElse(hn::IsNaN(values), hn::Abs(values), values)));
    } else {
        return load(from);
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

template <typename V> HWY_INLINE V medianOf(V (&v)[3][3]) {
    V diagonal[3] = {v[0][2], v[1][1], v[2][0]};
    sort(diagonal);
    return diagonal[1];
}

template <typename V> HWY_INLINE V medianOf(V (&v)[5][5]) {
    V diagonal[5] = {v[0][4], v[1][3], v[2][2], v[3][1], v[4][0]};
    sort(diagonal);
    V last[3] = {hn::Max(hn::Max(v[0][3], v[1][2]), hn::Max(v[2][1], v[3][0])), diagonal[2],
                 hn::Min(hn::Min(v[1][4], v[2][3]), hn::Min(v[3][2], v[4][1]))};
    sort(last);
    return last[1];
}

/// Keeps one plane for each rank.
template <typename T, std::size_t Side>
void sortAlong(const cpu::Strip& strip, const T* row, Key<T>* planes) {
    const std::size_t samples = strip.samples;
    const std::size_t channels = strip.channels;
    const void* later = strip.laterInput;
    for (std::size_t i = 0; i < samples; i += lanes<T>) {
        prefetch(later, i * sizeof(T));
        Vec<Key<T>> keys[Side];
        HWY_UNROLL(5)
        for (std::size_t x = 0; x < Side; ++x) {
            keys[x] = loadKeys(row + i + x * channels);
        }
        sort(keys);
        HWY_UNROLL(5)
        for (std::size_t rank = 0; rank < Side; ++rank) {
            store(keys[rank], planes + rank * samples + i);
        }
    }
}

template <typename T, std::size_t Side>
void selectAcross(const cpu::Strip& strip, const void* const* kept, T* HWY_RESTRICT output) {
    const std::size_t samples = strip.samples;
    const void* later = strip.laterOutput;
    for (std::size_t i = 0; i < samples; i += lanes<T>) {
        prefetch(later, i * sizeof(T));
        Vec<Key<T>> window[Side][Side];
        HWY_UNROLL(5)
        for (std::size_t rank = 0; rank < Side; ++rank) {
            HWY_UNROLL(5)
            for (std::size_t y = 0; y < Side; ++y) {
                window[rank][y] = load(static_cast<const Key<T>*>(kept[y]) + rank * samples + i);
            }
            sort(window[rank]);
        }
        if constexpr (isFloat<T>) {
            store(as<float>(flipNegatives(medianOf(window))), output + i);
        } else {
            store(medianOf(window), output + i);
        }
    }
}

template <typename T> void medianAlong(const cpu::Strip& strip, const void* padded, void* kept) {
    (strip.radius == 1 ? sortAlong<T, 3> : sortAlong<T, 5>)(strip, static_cast<const T*>(padded),
                                                            static_cast<Key<T>*>(kept));
}

template <typename T>
void medianAcross(const cpu::Strip& strip, const void* const* kept, const void* /*original*/,
                  void* output) {
    (strip.radius == 1 ? selectAcross<T, 3> : selectAcross<T, 5>)(strip, kept,
                                                                  static_cast<T*>(output));
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

Definition medianFilter() {
    return {.name = "median",
            .summary = "Takes the median of the 3x3 or 5x5 window",
            .parameters = {{.name = "radius",
                            .help = "1 for 3x3, or 2 for 5x5",
                            .min = 1,
                            .max = 2,
                            .sliderMin = 1,
                            .sliderMax = 2,
                            .whole = true}},
            .symmetric = true,
            .plan = [](Planning& step) {
                const SampleType type = step.input().type;
                const int radius = step.whole("radius");
                const std::size_t side = 2 * static_cast<std::size_t>(radius) + 1;
                step.add(windowPlan(step, {.radius = radius,
                                           .keptBytesPerSample = side * bytesPerSample(type),
                                           .alongRow = TXS_DISPATCH_FOR(type, medianAlong),
                                           .acrossRows = TXS_DISPATCH_FOR(type, medianAcross),
                                           .keepsAlpha = false}));
            }};
}

} // namespace txs::filters
#endif
