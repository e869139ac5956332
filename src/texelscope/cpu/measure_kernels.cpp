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

/// Bits that are set in the first `count` of up to three vectors of samples, and clear after them.
template <typename T> HWY_INLINE const std::uint8_t* bitsOfFirst(std::ptrdiff_t count) {
    constexpr std::size_t half = 3 * lanes<std::uint8_t>;
    alignas(64) static constexpr auto bits = [] {
        std::array<std::uint8_t, 2 * half> halves{};
        std::fill_n(halves.begin(), half, 0xFF);
        return halves;
    }();
    return bits.data() + half - static_cast<std::size_t>(count) * sizeof(T);
}

template <typename T, typename Accumulator>
HWY_INLINE void addWanted(Accumulator& accumulator, const T* at, const std::uint8_t* bits) {
    if constexpr (isFloat<T>) {
        // All bits set is a NaN, which is left out.
        accumulator.add(load(at) | hn::Not(as<T>(load(bits))));
    } else {
        accumulator.add(load(at), as<T>(load(bits)));
    }
}

/// How many bytes ahead to prefetch. The hardware cannot foresee the jump from one span to the
/// next, but a region's rows resemble each other, so the pixels some rows below are a good guess.
std::size_t leadOf(ImageView image, std::span<const Span> spans) {
    if (spans.size() < 2) {
        return streamLead();
    }
    const Span& typical = spans[spans.size() / 2];
    const auto rows = static_cast<std::size_t>(spans.back().y - spans.front().y) + 1;
    const std::size_t bytesInRow = static_cast<std::size_t>(typical.end - typical.begin) *
                                   image.format.pixelBytes() * spans.size() / rows;
    return image.stride * (1 + cpu::jumpLead / (bytesInRow + 256));
}

/// The accumulators of 1 or 3 vectors in a row.
template <typename T, typename Accumulator, int Vectors> class Group {
public:
    static constexpr std::ptrdiff_t samples = Vectors * lanes<T>;

    explicit Group(Totals totals)
        : a_(totals), b_(totals.after(lanes<T>)), c_(totals.after(2 * lanes<T>)) {}

    HWY_INLINE void add(const T* at, std::size_t lead) {
        prefetch(at, lead);
        a_.add(load(at));
        if constexpr (Vectors == 3) {
            prefetch(at + samples / 2, lead);
            b_.add(load(at + lanes<T>));
            c_.add(load(at + 2 * lanes<T>));
        }
    }

    /// Adds only `count` samples. Nothing at or past `limit` is read.
    HWY_INLINE void addFirst(const T* at, std::ptrdiff_t count, const T* limit, std::size_t lead) {
        prefetch(at, lead);
        prefetch(at + count, lead);
        T spare[Vectors * lanes<T>];
        if (HWY_UNLIKELY(limit - at < samples)) {
            std::fill(std::copy_n(at, count, spare), std::end(spare), T{});
            at = spare;
        }
        const std::uint8_t* bits = bitsOfFirst<T>(count);
        addWanted(a_, at, bits);
        if constexpr (Vectors == 3) {
            addWanted(b_, at + lanes<T>, bits + sizeof(Vec<T>));
            addWanted(c_, at + 2 * lanes<T>, bits + 2 * sizeof(Vec<T>));
        }
    }

    HWY_INLINE void addTo(Totals totals) const {
        empty(a_, totals);
        if constexpr (Vectors == 3) {
            empty(b_, totals.after(lanes<T>));
            empty(c_, totals.after(2 * lanes<T>));
        }
    }

private:
    Accumulator a_, b_, c_;
};

/// Adds one group out of every `period` samples of each span, from sample `totals.first`.
template <typename T, typename Accumulator, int Vectors>
void sweep(ImageView image, std::span<const Span> spans, std::ptrdiff_t period, Totals totals) {
    const std::ptrdiff_t channels = image.format.channels;
    const std::ptrdiff_t rowSamples = image.format.width * channels;
    const T* imageEnd = image.row<T>(image.format.height - 1) + rowSamples;
    const bool packed = image.contiguous();
    const std::size_t lead = leadOf(image, spans);
    auto done = static_cast<std::ptrdiff_t>(totals.first);
    for (auto span = spans.begin(); span != spans.end();) {
        Group<T, Accumulator, Vectors> group(totals);
        for (int room = Accumulator::capacity; room > 0 && span != spans.end();) {
            const T* row = image.row<T>(span->y);
            const T* at = row + span->begin * channels;
            const std::ptrdiff_t count = (span->end - span->begin) * channels;
            for (; room > 0 && done + group.samples < count; --room, done += period) {
                group.add(at + done, lead);
            }
            if (room-- > 0) {
                const std::ptrdiff_t left = std::max<std::ptrdiff_t>(count - done, 0);
                group.addFirst(at + count - left, left, packed ? imageEnd : row + rowSamples, lead);
                ++span;
                done = static_cast<std::ptrdiff_t>(totals.first);
            }
        }
        group.addTo(totals);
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
