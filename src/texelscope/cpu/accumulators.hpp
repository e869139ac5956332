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
#include <variant>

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
    [[nodiscard]] HWY_INLINE Vec<Wide> even() const { return pairs_ - hn::ShiftLeft<bits>(odd_); }
    [[nodiscard]] HWY_INLINE Vec<Wide> odd() const { return odd_; }
    /// Writes the sum of every lane, in order.
    HWY_INLINE void read(Wide* sums) const {
        hn::StoreInterleaved2(even(), odd(), Tag<Wide>(), sums);
    }

private:
    Vec<Wide> pairs_, odd_;
};

/// Sums lanes of 64 bits, by their two halves.
class LongSum {
public:
    LongSum() {} // NOLINT(modernize-use-equals-default): a default one would lack the SIMD target
    HWY_INLINE void add(Vec<std::uint64_t> values) { halves_.add(as<std::uint32_t>(values)); }
    /// To every `step`th of `sums`.
    HWY_INLINE void read(__uint128_t* sums, std::size_t step = 1) const {
        const LaneValues<std::uint64_t> low(halves_.even());
        const LaneValues<std::uint64_t> high(halves_.odd());
        for (std::size_t lane = 0; lane < lanes<std::uint64_t>; ++lane) {
            sums[lane * step] = (__uint128_t{high.values[lane]} << 32) + low.values[lane];
        }
    }

private:
    WideSum<std::uint32_t> halves_;
};

/// Sums 16-bit values that stand for the even and the odd bytes of a vector.
class ByteLaneSums {
public:
    ByteLaneSums() {} // NOLINT(modernize-use-equals-default): as above
    HWY_INLINE void add(Vec<std::uint16_t> even, Vec<std::uint16_t> odd) {
        even_.add(even);
        odd_.add(odd);
    }
    HWY_INLINE void read(std::uint32_t* sums) const {
        hn::StoreInterleaved4(even_.even(), odd_.even(), even_.odd(), odd_.odd(),
                              Tag<std::uint32_t>(), sums);
    }

private:
    WideSum<std::uint16_t> even_, odd_;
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

template <typename T> class IntegerSum {
public:
    static constexpr int stretch = sizeof(T) == 1 ? 256 : 65536;
    static constexpr int stretches = 65536 / stretch;
    static constexpr bool light = true;

    explicit IntegerSum(Totals /*unused*/) {}
    HWY_INLINE void add(Vec<T> values) { sum_.add(values); }
    HWY_INLINE void add(Vec<T> values, Vec<T> wanted) { add(values & wanted); }
    HWY_INLINE void carry() {
        carried_.add(sum_.even(), sum_.odd());
        sum_ = Sum();
    }
    HWY_INLINE void addTo(Totals totals) const {
        using Total = std::conditional_t<sizeof(T) == 8, __uint128_t, std::uint64_t>;
        std::conditional_t<sizeof(T) <= 2, std::uint32_t, Total> sums[lanes<T>];
        if constexpr (stretches > 1) {
            carried_.read(sums);
        } else {
            sum_.read(sums);
        }
        totals.forEachChannel(lanes<T>, [&](ChannelStatistics& into, Totals::Lanes own) {
            into.integerSum += static_cast<__int128_t>(own.sum<Total>(sums));
        });
    }

private:
    using Sum = std::conditional_t<sizeof(T) == 8, LongSum, WideSum<T>>;
    Sum sum_;
    [[no_unique_address]] std::conditional_t<(stretches > 1), ByteLaneSums, std::monostate>
        carried_;
};

/// The sum of the squares in each lane.
template <typename T> struct Squares;

template <> struct Squares<std::uint8_t> {
    Squares() {} // NOLINT(modernize-use-equals-default)
    HWY_INLINE void add(Vec<std::uint8_t> values) {
        const auto even = as<std::uint16_t>(values) & all<std::uint16_t>(0xFF);
        const auto odd = hn::ShiftRight<8>(as<std::uint16_t>(values));
        squares.add(even * even, odd * odd);
    }
    HWY_INLINE void addTo(Totals totals) const {
        std::uint32_t sums[lanes<std::uint8_t>];
        squares.read(sums);
        totals.forEachChannel(std::size(sums), [&](ChannelStatistics& into, Totals::Lanes own) {
            into.integerSquares += own.sum<std::uint64_t>(sums);
        });
    }

    ByteLaneSums squares;
};

template <> struct Squares<std::uint16_t> {
    Squares() {} // NOLINT(modernize-use-equals-default)
    HWY_INLINE void add(Vec<std::uint16_t> values) {
        low.add(values * values);
        high.add(hn::MulHigh(values, values));
    }
    HWY_INLINE void addTo(Totals totals) const {
        std::uint32_t sums[2][lanes<std::uint16_t>];
        low.read(sums[0]);
        high.read(sums[1]);
        totals.forEachChannel(std::size(sums[0]), [&](ChannelStatistics& into, Totals::Lanes own) {
            into.integerSquares +=
                own.sum<std::uint64_t>(sums[0]) + (own.sum<std::uint64_t>(sums[1]) << 16);
        });
    }

    WideSum<std::uint16_t> low, high;
};

/// The upper half of each 64 bits, where `MulEven` takes it.
template <typename V> HWY_INLINE Vec<std::uint32_t> upperWords(V values) {
    return as<std::uint32_t>(hn::ShiftRight<32>(as<std::uint64_t>(values)));
}

template <> struct Squares<std::uint32_t> {
    Squares() {} // NOLINT(modernize-use-equals-default)
    HWY_INLINE void add(Vec<std::uint32_t> values) {
        even.add(hn::MulEven(values, values));
        odd.add(hn::MulEven(upperWords(values), upperWords(values)));
    }
    HWY_INLINE void addTo(Totals totals) const {
        __uint128_t sums[lanes<std::uint32_t>];
        even.read(sums, 2);
        odd.read(sums + 1, 2);
        totals.forEachChannel(std::size(sums), [&](ChannelStatistics& into, Totals::Lanes own) {
            into.integerSquares += own.sum<__uint128_t>(sums);
        });
    }

    LongSum even, odd;
};

template <> struct Squares<std::uint64_t> {
    Squares() {} // NOLINT(modernize-use-equals-default)
    HWY_INLINE void add(Vec<std::uint64_t> values) {
        const auto lower = as<std::uint32_t>(values);
        low.add(hn::MulEven(lower, lower));
        mixed.add(hn::MulEven(lower, upperWords(values)));
        high.add(hn::MulEven(upperWords(values), upperWords(values)));
    }
    HWY_INLINE void addTo(Totals totals) const {
        __uint128_t sums[3][lanes<std::uint64_t>];
        low.read(sums[0]);
        mixed.read(sums[1]);
        high.read(sums[2]);
        totals.forEachChannel(std::size(sums[0]), [&](ChannelStatistics& into, Totals::Lanes own) {
            into.integerSquares += Wide256(own.sum<__uint128_t>(sums[2])) * (__uint128_t{1} << 64) +
                                   own.sum<__uint128_t>(sums[0]) +
                                   (own.sum<__uint128_t>(sums[1]) << 33);
        });
    }

    LongSum low, mixed, high;
};

template <typename T> class IntegerMoments {
public:
    static constexpr int stretch = IntegerSum<T>::stretch;
    static constexpr int stretches = IntegerSum<T>::stretches;
    static constexpr bool light = false;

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
    HWY_INLINE void carry() { sum_.carry(); }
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

/// Takes the bits of samples. It sums those that are neither zero nor NaN, and takes each NaN off
/// the count. `Infinity` is a float's, or 0 for an integer.
template <typename T, T Infinity> class NonzeroCount {
public:
    static constexpr int stretch = std::min(IntegerSum<T>::stretch, 32768);
    static constexpr int stretches = IntegerSum<T>::stretches;
    static constexpr bool light = true;

    explicit NonzeroCount(Totals totals) : nonzero_(totals), nans_(all<T>(0)) {}
    HWY_INLINE void add(Vec<T> bits) {
        if constexpr (Infinity == 0) {
            nonzero_.add(hn::IfThenZeroElse(bits == all<T>(0), all<T>(1)));
        } else {
            using Signed = std::make_signed_t<T>;
            const auto magnitude = as<Signed>(hn::AndNot(all(signBitOf<T>), bits));
            const auto isNan = magnitude > all(static_cast<Signed>(Infinity));
            const auto counts = hn::AndNot(isNan, magnitude > all<Signed>(0));
            nonzero_.add(as<T>(hn::IfThenElseZero(counts, all<Signed>(1))));
            nans_ = nans_ - as<T>(hn::VecFromMask(Tag<Signed>(), isNan));
        }
    }
    HWY_INLINE void add(Vec<T> bits, Vec<T> wanted) { add(bits & wanted); }
    HWY_INLINE void carry() { nonzero_.carry(); }
    HWY_INLINE void addTo(Totals totals) const {
        nonzero_.addTo(totals);
        if constexpr (Infinity != 0) {
            const LaneValues<T> nans(nans_);
            totals.forEachChannel(lanes<T>, [&](ChannelStatistics& into, Totals::Lanes own) {
                into.count -= own.sum<std::uint64_t>(nans.values);
            });
        }
    }

private:
    IntegerSum<T> nonzero_;
    Vec<T> nans_;
};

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
