// Running statistics of each lane of a vector. Each kind takes `stretch` vectors through `add`, and
// then needs a `carry`. After so many `stretches`, `addTo` must empty it. A `light` one needs few
// registers. Highway reads this once for each SIMD target.

#if defined(TXS_CPU_ACCUMULATORS) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_ACCUMULATORS
#undef TXS_CPU_ACCUMULATORS
#else
#define TXS_CPU_ACCUMULATORS
#endif

#include <cmath>
#include <span>

#include "core/statistics.hpp"
#include "core/tally.hpp"
#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

/// What samples are added up as.
template <typename Sample>
using Lane = std::conditional_t<std::is_integral_v<Sample>, SampleBits<Sample>,
                                std::conditional_t<sizeof(Sample) == 8, double, float>>;

/// A signed integer has half of its range added, which makes it unsigned.
template <typename Sample> HWY_INLINE Vec<Lane<Sample>> loadLanes(const Sample* at) {
    using T = Lane<Sample>;
    if constexpr (std::is_same_v<Sample, T>) {
        Vec<T> values = load(at);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
        // Or GCC loads it again for each use, which halves the speed from the cache.
        asm("" : "+v"(values.raw));
#endif
        return values;
    } else if constexpr (std::is_integral_v<Sample>) {
        return as<T>(load(at)) ^ all(signBitOf<Sample>);
    } else if constexpr (std::is_same_v<Sample, Half> && HWY_TARGET <= HWY_AVX2) {
        return hn::PromoteTo(Tag<float>(), hn::LoadU(hn::Rebind<hwy::float16_t, Tag<float>>(),
                                                     reinterpret_cast<const hwy::float16_t*>(at)));
    } else {
        const auto bits = hn::PromoteTo(Tag<std::uint32_t>(),
                                        hn::LoadU(hn::Rebind<std::uint16_t, Tag<float>>(),
                                                  reinterpret_cast<const std::uint16_t*>(at)));
        const auto high = hn::ShiftLeft<16>(bits);
        if constexpr (std::is_same_v<Sample, BFloat16>) {
            return as<float>(high);
        } else {
            // Highway's own conversion makes infinity and NaN finite on some targets.
            const auto sign = high & all<std::uint32_t>(0x80000000U);
            const Floats value = as<float>(hn::ShiftRight<3>(high ^ sign)) * all(0x1p112F);
            return value | as<float>(sign) |
                   hn::IfThenElseZero(value >= all(65536.0F), all<float>(INFINITY));
        }
    }
}

/// Where the lanes of one vector belong.
struct Totals {
    std::span<ChannelStatistics> channels;
    /// The sample in lane 0, counted from the start of a span.
    std::size_t first;

    [[nodiscard]] Totals after(std::size_t samples) const { return {channels, first + samples}; }

    /// The lanes of one channel.
    struct Lanes {
        std::size_t first, step, end;

        template <typename Total, typename Value> HWY_INLINE Total sum(const Value* values) const {
            Total total = 0;
            for (std::size_t lane = first; lane < end; lane += step) {
                total += static_cast<Total>(values[lane]);
            }
            return total;
        }
    };

    /// Calls `visit(statistics, lanes)` for each channel that has any of `count` lanes.
    template <typename Visit> HWY_INLINE void forEachChannel(std::size_t count, Visit visit) const {
        std::size_t channel = first % channels.size();
        for (std::size_t start = 0; start < std::min(count, channels.size()); ++start) {
            visit(channels[channel], Lanes{start, channels.size(), count});
            channel = channel + 1 == channels.size() ? 0 : channel + 1;
        }
    }
};

template <typename T> struct LaneValues {
    explicit LaneValues(Vec<T> vector) { store(vector, values); }
    T values[lanes<T>];
};

template <typename T> class Range {
public:
    using Limits = std::numeric_limits<T>;
    static constexpr T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    static constexpr T lowest = Limits::has_infinity ? -Limits::infinity() : 0;

    Range() : min_(all(highest)), max_(all(lowest)) {}
    /// A lane that should not count holds `highest` in the first and `lowest` in the second.
    HWY_INLINE void add(Vec<T> forMin, Vec<T> forMax) {
        min_ = hn::Min(min_, forMin);
        max_ = hn::Max(max_, forMax);
    }
    HWY_INLINE void addTo(Totals totals) const {
        const LaneValues<T> min(min_);
        const LaneValues<T> max(max_);
        totals.forEachChannel(lanes<T>, [&](ChannelStatistics& into, Totals::Lanes own) {
            T least = highest;
            T greatest = lowest;
            for (std::size_t lane = own.first; lane < own.end; lane += own.step) {
                least = std::min(least, min.values[lane]);
                greatest = std::max(greatest, max.values[lane]);
            }
            // Lanes that saw nothing still hold the wrong way round.
            if (least <= greatest) {
                into.min = std::min(into.min, valueOf(least));
                into.max = std::max(into.max, valueOf(greatest));
            }
        });
    }

private:
    Vec<T> min_, max_;
};

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
