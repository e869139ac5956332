// Running statistics of each lane of a vector. Each kind takes `capacity` vectors through `add`
// before `addTo` must empty it. Highway reads this once for each SIMD target.

#if defined(TXS_CPU_ACCUMULATORS) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_ACCUMULATORS
#undef TXS_CPU_ACCUMULATORS
#else
#define TXS_CPU_ACCUMULATORS
#endif

#include <span>

#include "core/statistics.hpp"
#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

/// Where the lanes of one vector belong.
struct Totals {
    std::span<ChannelStatistics> channels;
    /// The sample in lane 0, counted from the start of a span.
    std::size_t first;

    [[nodiscard]] Totals after(std::size_t samples) const { return {channels, first + samples}; }

    /// Calls `visit(statistics, lane)` for each of `count` lanes.
    template <typename Visit> HWY_INLINE void forEachLane(std::size_t count, Visit visit) const {
        std::size_t channel = first % channels.size();
        for (std::size_t start = 0; start < std::min(count, channels.size()); ++start) {
            ChannelStatistics statistics = channels[channel];
            for (std::size_t lane = start; lane < count; lane += channels.size()) {
                visit(statistics, lane);
            }
            channels[channel] = statistics;
            channel = channel + 1 == channels.size() ? 0 : channel + 1;
        }
    }
};

template <typename T> struct LaneValues {
    explicit LaneValues(Vec<T> vector) { store(vector, values); }
    T values[lanes<T>];
};

/// Sums the lanes of T at twice their width. The even lanes need no masking: the carry that the
/// odd ones add to them is known, and is taken off at the end.
template <typename T> class WideSum {
public:
    using Wide = hwy::MakeWide<T>;
    static constexpr int bits = 8 * sizeof(T);

    WideSum() : pairs_(all<Wide>(0)), odd_(all<Wide>(0)) {}
    HWY_INLINE void add(Vec<T> values) {
        pairs_ = pairs_ + as<Wide>(values);
        odd_ = odd_ + hn::ShiftRight<bits>(as<Wide>(values));
    }
    /// Writes the sum of every lane, in order.
    HWY_INLINE void read(Wide* sums) const {
        hn::StoreInterleaved2(pairs_ - hn::ShiftLeft<bits>(odd_), odd_, Tag<Wide>(), sums);
    }

private:
    Vec<Wide> pairs_, odd_;
};

template <typename T> class Range {
public:
    using Limits = std::numeric_limits<T>;
    static constexpr T highest = isFloat<T> ? Limits::infinity() : Limits::max();
    static constexpr T lowest = isFloat<T> ? -Limits::infinity() : 0;

    Range() : min_(all(highest)), max_(all(lowest)) {}
    /// A lane that should not count holds `highest` in the first and `lowest` in the second.
    HWY_INLINE void add(Vec<T> forMin, Vec<T> forMax) {
        min_ = hn::Min(min_, forMin);
        max_ = hn::Max(max_, forMax);
    }
    HWY_INLINE void addTo(Totals totals) const {
        const LaneValues<T> min(min_);
        const LaneValues<T> max(max_);
        totals.forEachLane(lanes<T>, [&](ChannelStatistics& into, std::size_t lane) {
            // A lane that saw nothing still holds the wrong way round.
            if (min.values[lane] <= max.values[lane]) {
                into.min = std::min(into.min, static_cast<double>(min.values[lane]));
                into.max = std::max(into.max, static_cast<double>(max.values[lane]));
            }
        });
    }

private:
    Vec<T> min_, max_;
};

template <typename T> class IntegerSum {
public:
    static constexpr int capacity = white<T> + 1;

    explicit IntegerSum(Totals /*unused*/) {}
    HWY_INLINE void add(Vec<T> values) { sum_.add(values); }
    HWY_INLINE void add(Vec<T> values, Vec<T> wanted) { add(values & wanted); }
    HWY_INLINE void addTo(Totals totals) const {
        hwy::MakeWide<T> sums[lanes<T>];
        sum_.read(sums);
        totals.forEachLane(lanes<T>, [&](ChannelStatistics& into, std::size_t lane) {
            into.integerSum += sums[lane];
        });
    }

private:
    WideSum<T> sum_;
};

/// In two sums of 16-bit pieces: for u8 the squares of the even and odd lanes, and for u16 the
/// low and high halves of each square.
template <typename T> class Squares {
public:
    Squares() {} // NOLINT(modernize-use-equals-default): a default one would lack the SIMD target
    HWY_INLINE void add(Vec<T> values) {
        const auto words = as<std::uint16_t>(values);
        if constexpr (sizeof(T) == 1) {
            const auto even = words & all<std::uint16_t>(0xFF);
            const auto odd = hn::ShiftRight<8>(words);
            first_.add(even * even);
            second_.add(odd * odd);
        } else {
            first_.add(words * words);
            second_.add(hn::MulHigh(words, words));
        }
    }
    HWY_INLINE void addTo(Totals totals) const {
        std::uint32_t pieces[2][lanes<std::uint16_t>];
        first_.read(pieces[0]);
        second_.read(pieces[1]);
        totals.forEachLane(lanes<T>, [&](ChannelStatistics& into, std::size_t lane) {
            if constexpr (sizeof(T) == 1) {
                into.integerSquares += pieces[lane % 2][lane / 2];
            } else {
                into.integerSquares += pieces[0][lane] + (std::uint64_t{pieces[1][lane]} << 16);
            }
        });
    }

private:
    WideSum<std::uint16_t> first_, second_;
};

template <typename T> class IntegerMoments {
public:
    static constexpr int capacity = IntegerSum<T>::capacity;

    explicit IntegerMoments(Totals totals) : sum_(totals) {}
    HWY_INLINE void add(Vec<T> values) {
        sum_.add(values);
        squares_.add(values);
        range_.add(values, values);
    }
    HWY_INLINE void add(Vec<T> values, Vec<T> wanted) {
        sum_.add(values & wanted);
        squares_.add(values & wanted);
        range_.add(values | hn::Not(wanted), values & wanted);
    }
    HWY_INLINE void addTo(Totals totals) const {
        sum_.addTo(totals);
        squares_.addTo(totals);
        range_.addTo(totals);
    }

private:
    IntegerSum<T> sum_;
    Squares<T> squares_;
    Range<T> range_;
};

/// The lanes of a float vector, at double precision.
struct Doubles {
    Doubles() : low(all(0.0)), high(all(0.0)) {}
    explicit Doubles(Floats values)
        : low(hn::PromoteTo(Tag<double>(), hn::LowerHalf(hn::Half<Tag<float>>(), values))),
          high(hn::PromoteTo(Tag<double>(), hn::UpperHalf(hn::Half<Tag<float>>(), values))) {}

    HWY_INLINE void addTo(Totals totals, double ChannelStatistics::*field) const {
        double values[lanes<float>];
        store(low, values);
        store(high, values + lanes<double>);
        totals.forEachLane(lanes<float>, [&](ChannelStatistics& into, std::size_t lane) {
            into.*field += values[lane];
        });
    }

    Vec<double> low, high;
};

/// So few additions lose at most 1e-12 of the sum of magnitudes.
inline constexpr int floatCapacity = 8192;

HWY_INLINE Mask<float> isNumber(Floats values) {
    return hn::Eq(values, values);
}

class FloatSum {
public:
    static constexpr int capacity = floatCapacity;

    explicit FloatSum(Totals /*unused*/) : counts_(all<std::int32_t>(0)) {}
    HWY_INLINE void add(Floats values) {
        const Mask<float> numbers = isNumber(values);
        const Doubles wide(hn::IfThenElseZero(numbers, values));
        sum_.low = sum_.low + wide.low;
        sum_.high = sum_.high + wide.high;
        counts_ = counts_ - as<std::int32_t>(hn::VecFromMask(Tag<float>(), numbers));
    }
    HWY_INLINE void addTo(Totals totals) const {
        const LaneValues<std::int32_t> counts(counts_);
        totals.forEachLane(lanes<float>, [&](ChannelStatistics& into, std::size_t lane) {
            into.count += static_cast<std::uint64_t>(counts.values[lane]);
        });
        sum_.addTo(totals, &ChannelStatistics::floatSum);
    }

private:
    Doubles sum_;
    Vec<std::int32_t> counts_;
};

class FloatSumAndRange {
public:
    static constexpr int capacity = floatCapacity;

    explicit FloatSumAndRange(Totals totals) : sum_(totals) {}
    HWY_INLINE void add(Floats values) {
        sum_.add(values);
        range_.add(hn::IfThenElse(isNumber(values), values, all(Range<float>::highest)),
                   hn::IfThenElse(isNumber(values), values, all(Range<float>::lowest)));
    }
    HWY_INLINE void addTo(Totals totals) const {
        sum_.addTo(totals);
        range_.addTo(totals);
    }

private:
    FloatSum sum_;
    Range<float> range_;
};

/// A second pass, over totals that hold the count and the sum already.
class FloatDeviations {
public:
    static constexpr int capacity = floatCapacity;

    explicit FloatDeviations(Totals totals) {
        double means[lanes<float>] = {};
        totals.forEachLane(lanes<float>, [&](const ChannelStatistics& known, std::size_t lane) {
            means[lane] = known.floatSum / static_cast<double>(known.count);
        });
        mean_.low = load(means);
        mean_.high = load(means + lanes<double>);
    }
    HWY_INLINE void add(Floats values) {
        const Doubles wide(values);
        sum_.low = sum_.low + square(wide.low, mean_.low);
        sum_.high = sum_.high + square(wide.high, mean_.high);
    }
    HWY_INLINE void addTo(Totals totals) const {
        sum_.addTo(totals, &ChannelStatistics::floatDeviations);
    }

private:
    static HWY_INLINE Vec<double> square(Vec<double> values, Vec<double> mean) {
        return hn::IfThenElseZero(hn::Eq(values, values), (values - mean) * (values - mean));
    }

    Doubles mean_, sum_;
};

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
