// The accumulators of integers, which are exact. Highway reads this once for each SIMD target.

#if defined(TXS_CPU_INTEGER_ACCUMULATORS) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_INTEGER_ACCUMULATORS
#undef TXS_CPU_INTEGER_ACCUMULATORS
#else
#define TXS_CPU_INTEGER_ACCUMULATORS
#endif

#include <variant>

#include "cpu/accumulators.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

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

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
