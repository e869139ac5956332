#include "cpu/row_kernels.hpp"

#include <bit>

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/row_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

constexpr int wordBits = 64;

/// A bit for each of the next 64 samples, the first lowest.
template <typename T>
HWY_INLINE std::uint64_t bitsBetween(const T* samples, Vec<T> low, Vec<T> high) {
    std::uint64_t word = 0;
    for (std::size_t first = 0; first < wordBits; first += lanes<T>) {
        const Vec<T> value = load(samples + first);
        Mask<T> inside;
        if constexpr (isFloat<T>) {
            inside = hn::And(value >= low, value <= high);
        } else {
            inside = hn::And(hn::Max(value, low) == value, hn::Min(value, high) == value);
        }
        std::uint64_t bits = 0;
        hn::StoreMaskBits(Tag<T>(), inside, reinterpret_cast<std::uint8_t*>(&bits));
        word |= bits << first;
    }
    return word;
}

template <typename T>
void runsBetween(const void* from, const Span& span, double low, double high,
                 std::vector<Span>& runs) {
    const T* samples = static_cast<const T*>(from);
    const Vec<T> least = all(static_cast<T>(low));
    const Vec<T> most = all(static_cast<T>(high));
    const std::size_t lead = streamLead();
    const int length = span.end - span.begin;
    bool open = false;
    int begin = 0;
    for (int x = 0; x < length; x += wordBits) {
        std::uint64_t inside = 0;
        if (const int left = length - x; left >= wordBits) {
            prefetch(samples + x, lead);
            inside = bitsBetween(samples + x, least, most);
        } else {
            T last[wordBits] = {};
            std::copy_n(samples + x, left, last);
            inside = bitsBetween(last, least, most) & ((std::uint64_t{1} << left) - 1);
        }
        for (std::uint64_t edges = inside ^ (inside << 1 | std::uint64_t{open}); edges != 0;
             edges &= edges - 1) {
            const int edge = span.begin + x + std::countr_zero(edges);
            if (open) {
                runs.push_back({span.y, begin, edge});
            }
            begin = edge;
            open = !open;
        }
    }
    if (open) {
        runs.push_back({span.y, begin, span.end});
    }
}

template <typename T> HWY_INLINE Vec<T> extremeOf(Vec<T> kept, Vec<T> sample, bool greatest) {
    if constexpr (isFloat<T>) {
        // Which operand Max and Min give for a NaN differs between targets.
        const Mask<T> beats = greatest ? sample > kept : sample < kept;
        return hn::IfThenElse(hn::Or(beats, hn::IsNaN(kept)), sample, kept);
    } else {
        return greatest ? hn::Max(kept, sample) : hn::Min(kept, sample);
    }
}

template <typename T>
void extremeVectors(void* into, const void* from, std::size_t count, bool greatest) {
    T* kept = static_cast<T*>(into);
    const T* samples = static_cast<const T*>(from);
    const std::size_t lead = streamLead();
    std::size_t i = 0;
    for (; i + lanes<T> <= count; i += lanes<T>) {
        prefetch(samples + i, lead);
        store(extremeOf<T>(load(kept + i), load(samples + i), greatest), kept + i);
    }
    if (const std::size_t left = count - i; left > 0) {
        storeFirst(extremeOf<T>(loadFirst(kept + i, left), loadFirst(samples + i, left), greatest),
                   kept + i, left);
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

void appendRunsBetween(SampleType type, const void* samples, const Span& span, double low,
                       double high, std::vector<Span>& runs) {
    TXS_DISPATCH_FOR(type, runsBetween)(samples, span, low, high, runs);
}

void keepExtremes(SampleType type, void* kept, const void* samples, std::size_t count,
                  bool greatest) {
    TXS_DISPATCH_FOR(type, extremeVectors)(kept, samples, count, greatest);
}

} // namespace txs::cpu
#endif
