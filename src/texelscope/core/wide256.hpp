#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace txs {

/// An unsigned number with room for the squares of 64-bit samples, times their count. It wraps.
class Wide256 {
public:
    constexpr Wide256(__uint128_t value = 0) : low_(value) {}
    static Wide256 square(__int128_t value);
    /// From decimal digits alone. Nothing past 77 of them.
    static std::optional<Wide256> parse(std::string_view digits);

    constexpr Wide256& operator+=(const Wide256& other) {
        const bool carry = __builtin_add_overflow(low_, other.low_, &low_);
        high_ += other.high_ + (carry ? 1U : 0U);
        return *this;
    }
    constexpr Wide256& operator-=(const Wide256& other) {
        const bool borrow = __builtin_sub_overflow(low_, other.low_, &low_);
        high_ -= other.high_ + (borrow ? 1U : 0U);
        return *this;
    }
    friend constexpr Wide256 operator+(Wide256 first, const Wide256& second) {
        return first += second;
    }
    friend constexpr Wide256 operator-(Wide256 first, const Wide256& second) {
        return first -= second;
    }
    friend Wide256 operator*(const Wide256& first, const Wide256& second);
    // NOLINTNEXTLINE(modernize-use-nullptr): the check misreads a defaulted comparison.
    friend std::strong_ordering operator<=>(const Wide256&, const Wide256&) = default;

    explicit operator double() const;
    friend std::string toString(Wide256 value);

private:
    __uint128_t high_ = 0;
    __uint128_t low_;
};

} // namespace txs
