// Channels are never pulled apart. Every span starts at a pixel, so the lanes of its n-th vector
// always hold the same channels, and they are sorted out only when an accumulator is emptied.

#include "cpu/measure_kernels.hpp"

#include <numeric>

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/measure_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/float_accumulators.hpp"
#include "cpu/integer_accumulators.hpp"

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

template <typename Sample, typename Accumulator>
HWY_INLINE void addWanted(Accumulator& accumulator, const Sample* at, const std::uint8_t* bits) {
    const auto wanted = as<Lane<Sample>>(load(bits));
    if constexpr (requires { accumulator.add(wanted, wanted); }) {
        accumulator.add(loadLanes(at), wanted);
    } else {
        // All bits set is a NaN, which is left out.
        accumulator.add(loadLanes(at) | hn::Not(wanted));
    }
}

template <typename Sample, typename Accumulator>
HWY_INLINE void addAll(Accumulator& accumulator, const Sample* at) {
    if constexpr (requires { accumulator.addFrom(at); }) {
        accumulator.addFrom(at);
    } else {
        accumulator.add(loadLanes(at));
    }
}

/// How many bytes ahead to prefetch. The hardware cannot foresee the jump from one span to the
/// next, but a region's rows resemble each other, so the pixels some rows below are a good guess.
std::size_t leadOf(ImageView image, std::span<const Span> spans) {
    if (spans.size() < 2) {
        return streamLead();
    }
    const Span& typical = spans[spans.size() / 2];
    if (typical.end > image.format.width) {
        return streamLead();
    }
    const auto rows = static_cast<std::size_t>(spans.back().y - spans.front().y) + 1;
    const std::size_t bytesInRow = static_cast<std::size_t>(typical.end - typical.begin) *
                                   image.format.pixelBytes() * spans.size() / rows;
    return image.stride * (1 + cpu::jumpLead / (bytesInRow + 256));
}

/// The accumulators of 1 or 3 vectors in a row.
template <typename Sample, typename Accumulator, int Vectors> class Group {
public:
    static constexpr std::size_t width = lanes<Lane<Sample>>;
    static constexpr std::ptrdiff_t samples = Vectors * width;

    explicit Group(Totals totals)
        : a_(totals), b_(totals.after(width)), c_(totals.after(2 * width)) {}

    HWY_INLINE void add(const Sample* at, std::size_t lead) {
        prefetch(at, lead);
        addAll(a_, at);
        if constexpr (Vectors == 3) {
            prefetch(at + samples / 2, lead);
            addAll(b_, at + width);
            addAll(c_, at + 2 * width);
        }
    }

    /// Adds only `count` samples. Nothing at or past `limit` is read.
    HWY_INLINE void addFirst(const Sample* at, std::ptrdiff_t count, const Sample* limit,
                             std::size_t lead) {
        prefetch(at, lead);
        prefetch(at + count, lead);
        Sample spare[Vectors * width];
        if (HWY_UNLIKELY(limit - at < samples)) {
            std::fill_n(spare, samples, Sample{});
            std::copy_n(at, count, spare);
            at = spare;
        }
        const std::uint8_t* bits = bitsOfFirst<Lane<Sample>>(count);
        addWanted(a_, at, bits);
        if constexpr (Vectors == 3) {
            addWanted(b_, at + width, bits + lanes<std::uint8_t>);
            addWanted(c_, at + 2 * width, bits + 2 * lanes<std::uint8_t>);
        }
    }

    HWY_INLINE void carry() {
        if constexpr (Accumulator::stretches > 1) {
            a_.carry();
            b_.carry();
            c_.carry();
        }
    }

    HWY_INLINE void addTo(Totals totals) const {
        empty(a_, totals);
        if constexpr (Vectors == 3) {
            empty(b_, totals.after(width));
            empty(c_, totals.after(2 * width));
        }
    }

private:
    Accumulator a_, b_, c_;
};

/// Adds one group out of every `period` samples of each span, from sample `totals.first`.
template <typename Sample, typename Accumulator, int Vectors>
void sweep(ImageView image, std::span<const Span> spans, std::ptrdiff_t period, Totals totals) {
    const std::ptrdiff_t channels = image.format.channels;
    const std::ptrdiff_t rowSamples = image.format.width * channels;
    const Sample* imageEnd = image.row<Sample>(image.format.height - 1) + rowSamples;
    const bool packed = image.contiguous();
    const std::size_t lead = leadOf(image, spans);
    auto done = static_cast<std::ptrdiff_t>(totals.first);
    for (auto span = spans.begin(); span != spans.end();) {
        Group<Sample, Accumulator, Vectors> group(totals);
        for (int left = Accumulator::stretches; left > 0 && span != spans.end(); --left) {
            // In samples, as `done` is.
            for (std::ptrdiff_t room = Accumulator::stretch * period;
                 room > 0 && span != spans.end(); room -= period) {
                const Sample* row = image.row<Sample>(span->y);
                const Sample* at = row + span->begin * channels;
                const std::ptrdiff_t count = (span->end - span->begin) * channels;
                room += done;
                for (const std::ptrdiff_t stop = std::min(count - group.samples, room); done < stop;
                     done += period) {
                    group.add(at + done, lead);
                }
                room -= done;
                if (room > 0) {
                    const std::ptrdiff_t rest = std::max<std::ptrdiff_t>(count - done, 0);
                    group.addFirst(at + count - rest, rest, packed ? imageEnd : row + rowSamples,
                                   lead);
                    ++span;
                    done = static_cast<std::ptrdiff_t>(totals.first);
                }
            }
            group.carry();
        }
        group.addTo(totals);
    }
}

template <typename Sample, typename Accumulator>
void accumulate(ImageView image, std::span<const Span> spans, std::span<ChannelStatistics> into) {
    constexpr std::size_t width = lanes<Lane<Sample>>;
    const std::size_t period = std::lcm(into.size(), width);
    // Along long spans, three accumulators that do not wait for each other are faster. On a small
    // frame, emptying them costs more than that gains.
    const bool unrolled =
        Accumulator::light && period == width && !spans.empty() &&
        spans[spans.size() / 2].end - spans[spans.size() / 2].begin > int{512 * width};
    // Emulated vectors gain nothing by it, and take long to compile.
    if constexpr (HWY_TARGET != HWY_EMU128) {
        if (period == 3 * width || unrolled) {
            sweep<Sample, Accumulator, 3>(image, spans, 3 * width, {into, 0});
            return;
        }
    }
    for (std::size_t first = 0; first < period; first += width) {
        sweep<Sample, Accumulator, 1>(image, spans, static_cast<std::ptrdiff_t>(period),
                                      {into, first});
    }
}

std::uint64_t pixelsIn(std::span<const Span> spans) {
    std::uint64_t pixels = 0;
    for (const Span& span : spans) {
        pixels += static_cast<std::uint64_t>(span.end - span.begin);
    }
    return pixels;
}

template <typename Sample>
void countVectors(ImageView image, std::span<const Span> spans, std::span<ChannelStatistics> into) {
    using Bits = SampleBits<Sample>;
    constexpr auto infinity = static_cast<Bits>(!isFloatSample<Sample>         ? 0
                                                : std::is_same_v<Sample, Half> ? 0x7C00
                                                : sizeof(Sample) == 2          ? 0x7F80
                                                : sizeof(Sample) == 4          ? 0x7F800000
                                                                               : 0x7FFULL << 52);
    std::fill(into.begin(), into.end(), ChannelStatistics{.count = pixelsIn(spans)});
    accumulate<Bits, NonzeroCount<Bits, infinity>>(image, spans, into);
}

template <typename Sample>
void measureVectors(ImageView image, std::span<const Span> spans, Detail detail,
                    std::span<ChannelStatistics> into) {
    using T = Lane<Sample>;
    const std::uint64_t pixels = pixelsIn(spans);
    if constexpr (isFloatSample<Sample>) {
        if (detail == Detail::SumOnly) {
            std::fill(into.begin(), into.end(),
                      ChannelStatistics{.integral = false, .count = pixels});
            accumulate<Sample, HastyFloatSum<T>>(image, spans, into);
            if (std::ranges::none_of(into, [](auto& of) { return std::isnan(of.floatSum); })) {
                return;
            }
        }
        std::fill(into.begin(), into.end(), ChannelStatistics{.integral = false});
        accumulate<Sample, FloatSumAndRange<T>>(image, spans, into);
        if (detail == Detail::Full) {
            accumulate<Sample, FloatDeviations<T>>(image, spans, into);
        } else {
            for (ChannelStatistics& channel : into) {
                channel = {.integral = false, .count = channel.count, .floatSum = channel.floatSum};
            }
        }
    } else {
        std::fill(into.begin(), into.end(), ChannelStatistics{.count = pixels});
        if (detail == Detail::SumOnly) {
            accumulate<Sample, IntegerSum<T>>(image, spans, into);
        } else {
            accumulate<Sample, IntegerMoments<T>>(image, spans, into);
        }
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {
namespace {

/// The totals are of samples to which `bias` was added.
void removeBias(ChannelStatistics& totals, __uint128_t bias, Detail detail) {
    const __uint128_t biasSum = bias * totals.count;
    if (detail == Detail::Full && totals.count > 0) {
        const auto sum = static_cast<__uint128_t>(totals.integerSum);
        totals.integerSquares += Wide256(bias) * (Wide256(biasSum) - 2 * sum);
        totals.min = Number::ofWhole(totals.min.whole() - static_cast<__int128_t>(bias));
        totals.max = Number::ofWhole(totals.max.whole() - static_cast<__int128_t>(bias));
    }
    totals.integerSum -= static_cast<__int128_t>(biasSum);
}

} // namespace

void measureSpans(ImageView image, std::span<const Span> spans, Detail detail,
                  std::span<ChannelStatistics> into) {
    const SampleType type = image.format.type;
    withAnySampleType(type, []<typename Sample>(Sample) {
        return TXS_DISPATCH(measureVectors<Sample>);
    })(image, spans, detail, into);
    if (isSignedInteger(type)) {
        for (ChannelStatistics& channel : into) {
            removeBias(channel, __uint128_t{1} << (8 * bytesPerSample(type) - 1), detail);
        }
    }
}

void countSpans(ImageView image, std::span<const Span> spans, std::span<Tally> into) {
    thread_local Statistics counts;
    counts.resize(into.size());
    withAnySampleType(image.format.type, []<typename Sample>(Sample) {
        return TXS_DISPATCH(countVectors<Sample>);
    })(image, spans, counts);
    for (std::size_t channel = 0; channel < into.size(); ++channel) {
        into[channel].count += counts[channel].count;
        into[channel].nonzero += static_cast<std::uint64_t>(counts[channel].integerSum);
    }
}

} // namespace txs::cpu
#endif
