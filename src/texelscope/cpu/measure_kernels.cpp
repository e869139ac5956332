// Channels are never pulled apart. Every span starts at a pixel, so the lanes of its n-th vector
// always hold the same channels, and they are sorted out only when an accumulator is emptied.

#include "cpu/measure_kernels.hpp"

#include <numeric>

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/measure_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/accumulators.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// Out of line and by value, so that the caller's accumulator can stay in registers.
template <typename Accumulator> HWY_NOINLINE void empty(Accumulator full, Totals totals) {
    full.addTo(totals);
}

/// Adds the vector at `at`, of which `count` samples are wanted. `limit` may not be read.
template <typename T, typename Accumulator>
HWY_INLINE void addFirst(Accumulator& accumulator, const T* at, std::ptrdiff_t count,
                         const T* limit) {
    if (count > 0) {
        const std::size_t wanted = std::min(static_cast<std::size_t>(count), lanes<T>);
        const bool safe = limit - at >= std::ptrdiff_t{lanes<T>};
        accumulator.add(HWY_LIKELY(safe) ? load(at) : loadFirst(at, wanted),
                        hn::FirstN(Tag<T>(), wanted));
    }
}

/// Adds 1 or 3 vectors out of every `period` samples of each span, from sample `totals.first`.
template <typename T, typename Accumulator, int Vectors>
void sweep(ImageView image, std::span<const Span> spans, std::ptrdiff_t period, Totals totals) {
    constexpr std::ptrdiff_t width = lanes<T>;
    const std::ptrdiff_t channels = image.format.channels;
    const std::ptrdiff_t rowSamples = image.format.width * channels;
    const T* imageEnd = image.row<T>(image.format.height - 1) + rowSamples;
    const bool packed = image.contiguous();
    const Totals second = totals.after(lanes<T>);
    const Totals third = second.after(lanes<T>);
    const Span* span = spans.data();
    auto done = static_cast<std::ptrdiff_t>(totals.first);
    while (span != spans.data() + spans.size()) {
        Accumulator a(totals);
        Accumulator b(second);
        Accumulator c(third);
        for (int room = Accumulator::capacity; room > 0 && span != spans.data() + spans.size();) {
            const T* row = image.row<T>(span->y);
            const T* at = row + span->begin * channels;
            const std::ptrdiff_t count = (span->end - span->begin) * channels;
            for (; room > 0 && done + Vectors * width < count; --room, done += period) {
                a.add(load(at + done));
                if constexpr (Vectors == 3) {
                    b.add(load(at + done + width));
                    c.add(load(at + done + 2 * width));
                }
            }
            if (room-- > 0) {
                const T* limit = packed ? imageEnd : row + rowSamples;
                addFirst(a, at + done, count - done, limit);
                if constexpr (Vectors == 3) {
                    addFirst(b, at + done + width, count - done - width, limit);
                    addFirst(c, at + done + 2 * width, count - done - 2 * width, limit);
                }
                ++span;
                done = static_cast<std::ptrdiff_t>(totals.first);
            }
        }
        empty(a, totals);
        if constexpr (Vectors == 3) {
            empty(b, second);
            empty(c, third);
        }
    }
}

template <typename T, typename Accumulator>
void accumulate(ImageView image, std::span<const Span> spans, std::span<ChannelStatistics> into) {
    const std::size_t period = std::lcm(into.size(), lanes<T>);
    const auto step = static_cast<std::ptrdiff_t>(period);
    if (period == 3 * lanes<T>) {
        sweep<T, Accumulator, 3>(image, spans, step, {into, 0});
        return;
    }
    for (std::size_t first = 0; first < period; first += lanes<T>) {
        sweep<T, Accumulator, 1>(image, spans, step, {into, first});
    }
}

template <typename T>
void measureVectors(ImageView image, std::span<const Span> spans, Detail detail,
                    std::span<ChannelStatistics> into) {
    if constexpr (isFloat<T>) {
        std::fill(into.begin(), into.end(), ChannelStatistics{.integral = false});
        if (detail == Detail::SumOnly) {
            accumulate<T, FloatSum>(image, spans, into);
        } else {
            accumulate<T, FloatSumAndRange>(image, spans, into);
            accumulate<T, FloatDeviations>(image, spans, into);
        }
    } else {
        std::uint64_t pixels = 0;
        for (const Span& span : spans) {
            pixels += static_cast<std::uint64_t>(span.end - span.begin);
        }
        std::fill(into.begin(), into.end(), ChannelStatistics{.count = pixels});
        if (detail == Detail::SumOnly) {
            accumulate<T, IntegerSum<T>>(image, spans, into);
        } else {
            accumulate<T, IntegerMoments<T>>(image, spans, into);
        }
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

void measureSpans(ImageView image, std::span<const Span> spans, Detail detail,
                  std::span<ChannelStatistics> into) {
    TXS_DISPATCH_FOR(image.format.type, measureVectors)(image, spans, detail, into);
}

} // namespace txs::cpu
#endif
