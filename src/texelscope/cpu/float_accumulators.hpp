// The accumulators of floats, which add as doubles. Highway reads this once for each SIMD target.

#if defined(TXS_CPU_FLOAT_ACCUMULATORS) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_FLOAT_ACCUMULATORS
#undef TXS_CPU_FLOAT_ACCUMULATORS
#else
#define TXS_CPU_FLOAT_ACCUMULATORS
#endif

#include "cpu/accumulators.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

/// The lanes of a vector of floats or doubles, at double precision. Doubles use only `low`.
template <typename T> struct Doubles {
    Doubles() : low(all(0.0)), high(all(0.0)) {}
    explicit Doubles(Vec<T> values) : Doubles() {
        if constexpr (isFloat<T>) {
            low = hn::PromoteTo(Tag<double>(), hn::LowerHalf(hn::Half<Tag<T>>(), values));
            high = hn::PromoteTo(Tag<double>(), hn::UpperHalf(hn::Half<Tag<T>>(), values));
        } else {
            low = values;
        }
    }

    HWY_INLINE void add(Vec<double> toLow, Vec<double> toHigh) {
        low = low + toLow;
        if constexpr (isFloat<T>) {
            high = high + toHigh;
        }
    }
    HWY_INLINE void addTo(Totals totals, double ChannelStatistics::*field) const {
        double values[lanes<float>];
        store(low, values);
        store(high, values + lanes<double>);
        totals.forEachChannel(lanes<T>, [&](ChannelStatistics& into, Totals::Lanes own) {
            into.*field += own.sum<double>(values);
        });
    }

    Vec<double> low, high;
};

struct FloatAccumulator {
    /// So few additions lose at most 1e-12 of the sum of magnitudes.
    static constexpr int stretch = 8192;
    static constexpr int stretches = 1;
    /// All are alike, so that a sum has the same digits whatever else is measured.
    static constexpr bool light = true;
};

/// A first try, which a NaN spoils. It counts nothing.
template <typename T> class HastyFloatSum : public FloatAccumulator {
public:
    explicit HastyFloatSum(Totals /*unused*/) {}
    HWY_INLINE void add(Vec<T> values) {
        const Doubles<T> wide(values);
        addDoubles(wide.low, wide.high);
    }
    HWY_INLINE void add(Vec<T> values, Vec<T> wanted) { add(values & wanted); }
    /// Widening as it loads saves a shuffle.
    HWY_INLINE void addFrom(const T* at) requires isFloat<T> {
        const hn::Rebind<T, Tag<double>> half;
        addDoubles(hn::PromoteTo(Tag<double>(), hn::LoadU(half, at)),
                   hn::PromoteTo(Tag<double>(), hn::LoadU(half, at + lanes<double>)));
    }
    HWY_INLINE void addTo(Totals totals) const { sum_.addTo(totals, &ChannelStatistics::floatSum); }

private:
    /// Times one changes nothing, but the multipliers are idle while the adders convert.
    HWY_INLINE void addDoubles(Vec<double> low, Vec<double> high) {
        sum_.low = hn::MulAdd(low, all(1.0), sum_.low);
        if constexpr (isFloat<T>) {
            sum_.high = hn::MulAdd(high, all(1.0), sum_.high);
        }
    }

    Doubles<T> sum_;
};

template <typename T> class FloatSumAndRange : public FloatAccumulator {
public:
    explicit FloatSumAndRange(Totals /*unused*/) : counts_(all<Count>(0)) {}
    HWY_INLINE void add(Vec<T> values) {
        const Mask<T> numbers = hn::Eq(values, values);
        const Doubles<T> wide(hn::IfThenElseZero(numbers, values));
        sum_.add(wide.low, wide.high);
        counts_ = counts_ - as<Count>(hn::VecFromMask(Tag<T>(), numbers));
        range_.add(hn::IfThenElse(numbers, values, all(Range<T>::highest)),
                   hn::IfThenElse(numbers, values, all(Range<T>::lowest)));
    }
    HWY_INLINE void addTo(Totals totals) const {
        const LaneValues<Count> counts(counts_);
        totals.forEachChannel(lanes<T>, [&](ChannelStatistics& into, Totals::Lanes own) {
            into.count += own.sum<std::uint64_t>(counts.values);
        });
        sum_.addTo(totals, &ChannelStatistics::floatSum);
        range_.addTo(totals);
    }

private:
    using Count = SampleBits<T>;
    Doubles<T> sum_;
    Vec<Count> counts_;
    Range<T> range_;
};

/// A second pass, over totals that hold the count and the sum already.
template <typename T> class FloatDeviations : public FloatAccumulator {
public:
    explicit FloatDeviations(Totals totals) {
        double means[lanes<float>] = {};
        totals.forEachChannel(lanes<T>, [&](const ChannelStatistics& known, Totals::Lanes own) {
            for (std::size_t lane = own.first; lane < own.end; lane += own.step) {
                means[lane] = known.floatSum / static_cast<double>(known.count);
            }
        });
        mean_.low = load(means);
        mean_.high = load(means + lanes<double>);
    }
    HWY_INLINE void add(Vec<T> values) {
        const Doubles<T> wide(values);
        sum_.add(square(wide.low, mean_.low), square(wide.high, mean_.high));
    }
    HWY_INLINE void addTo(Totals totals) const {
        sum_.addTo(totals, &ChannelStatistics::floatDeviations);
    }

private:
    static HWY_INLINE Vec<double> square(Vec<double> values, Vec<double> mean) {
        return hn::IfThenElseZero(hn::Eq(values, values), (values - mean) * (values - mean));
    }

    Doubles<T> mean_, sum_;
};

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
