#include "core/region_recipe.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "core/words.hpp"

namespace txs {
namespace {

/// In the order of Condition::Test.
constexpr std::array<std::string_view, 6> conditionSigns{"<", "<=", "=", "!=", ">=", ">"};
constexpr std::string_view signLetters = "<>=!";

[[noreturn]] void rejectCondition(std::string_view text) {
    throw UsageError(fmt::format("--where cannot be \"{}\"; give a column, a sign and a number, in "
                                 "quotes, such as 'area>50' or '0.8<=solidity<1'",
                                 text));
}

/// Takes a word, and the sign after it, off the front of `rest`.
std::pair<std::string_view, Condition::Test> takeWordAndSign(std::string_view& rest,
                                                             std::string_view whole) {
    const std::size_t start = std::min(rest.find_first_of(signLetters), rest.size());
    const std::size_t end = std::min(rest.find_first_not_of(signLetters, start), rest.size());
    const std::string_view word = withoutSpaces(rest.substr(0, start));
    const std::string_view sign = rest.substr(start, end - start);
    const auto* found = std::ranges::find(conditionSigns, sign == "==" ? "=" : sign);
    if (word.empty() || found == conditionSigns.end()) {
        rejectCondition(whole);
    }
    rest.remove_prefix(end);
    return {word, static_cast<Condition::Test>(found - conditionSigns.begin())};
}

Condition conditionOf(std::string_view column, Condition::Test test, std::string_view value,
                      std::string_view whole) {
    value = withoutSpaces(value);
    const std::optional<double> number = parseNumber(value);
    if (number && !std::isnan(*number)) {
        return {asKeyword(column), test, *number + 0.0};
    }
    if (value.empty() || (test != Condition::Test::Equal && test != Condition::Test::Unequal)) {
        rejectCondition(whole);
    }
    return {asKeyword(column), test, 0, std::string(value)};
}

/// The test that holds with its sides exchanged.
Condition::Test mirrored(Condition::Test test) {
    using enum Condition::Test;
    return std::array{Greater, AtLeast, Equal, Unequal, AtMost, Less}.at(
        static_cast<std::size_t>(test));
}

} // namespace

bool Condition::holdsFor(double value) const {
    return !std::isnan(value) && std::array{value<number, value <= number, value == number,
                                                  value != number, value >= number, value>
                                                number}
                                     .at(static_cast<std::size_t>(test));
}

bool Condition::holdsFor(std::string_view name) const {
    if (!text.empty()) {
        return (name == text) == (test == Test::Equal);
    }
    const std::optional<double> value = parseNumber(name);
    return value ? holdsFor(*value) : test == Test::Unequal;
}

std::vector<Condition> parseConditions(std::string_view text) {
    std::string_view rest = text;
    const auto [first, test] = takeWordAndSign(rest, text);
    if (!parseNumber(first)) {
        return {conditionOf(first, test, rest, text)};
    }
    if (rest.find_first_of(signLetters) == std::string_view::npos) {
        return {conditionOf(rest, mirrored(test), first, text)};
    }
    const auto [column, other] = takeWordAndSign(rest, text);
    return {conditionOf(column, mirrored(test), first, text),
            conditionOf(column, other, rest, text)};
}

std::string toString(const Condition& condition) {
    return fmt::format(
        "{}{}{}", condition.column, conditionSigns.at(static_cast<std::size_t>(condition.test)),
        condition.text.empty() ? fmt::format("{}", condition.number) : condition.text);
}

} // namespace txs
