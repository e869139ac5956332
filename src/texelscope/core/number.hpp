#pragma once

#include <compare>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <fmt/core.h>

namespace txs {

/// The value of a sample of any type: a double, or a whole number that no double holds.
class Number {
public:
    constexpr Number(double value = 0) : nearest_(value) {}
    template <std::integral Whole>
    requires(sizeof(Whole) == 8) Number(Whole value) : Number(ofWhole(value)) {}
    /// Exact under 2^106 in magnitude.
    static Number ofWhole(__int128_t value);

    /// As `parseNumber`, but a whole number of up to 64 bits keeps every digit.
    static std::optional<Number> parse(std::string_view text);

    /// The nearest double.
    constexpr operator double() const { return nearest_; }
    /// Whether that is the value itself.
    [[nodiscard]] constexpr bool fitsDouble() const { return rest_ == 0; }
    /// Rounded half to even. It is finite, and under 2^127 in magnitude.
    [[nodiscard]] __int128_t whole() const;

    // NOLINTNEXTLINE(modernize-use-nullptr): the check misreads a defaulted comparison.
    std::partial_ordering operator<=>(const Number&) const = default;
    bool operator==(const Number&) const = default;
    template <typename Plain>
    requires std::is_arithmetic_v<Plain>
    auto operator<=>(Plain other) const { return *this <=> Number(other); }
    template <typename Plain>
    requires std::is_arithmetic_v<Plain>
    bool operator==(Plain other) const { return *this == Number(other); }

private:
    double nearest_;
    double rest_ = 0;
};

/// The shortest text that `Number::parse` reads back the same. A whole number of 64 bits is in
/// full.
std::string toString(Number number);

} // namespace txs

template <> struct fmt::formatter<txs::Number> {
    static constexpr auto parse(format_parse_context& context) { return context.begin(); }
    static auto format(txs::Number number, format_context& context) {
        return fmt::format_to(context.out(), "{}", toString(number));
    }
};
