#include "dialects/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "dialects/tokens.hpp"

namespace txs::dialects {
namespace {

struct Operation {
    std::string_view sign;
    int precedence;
    double (*apply)(double, double);
};

constexpr double truth(bool holds) {
    return holds ? 1 : 0;
}

// A sign comes before any that it starts with. Those of precedence 0 are functions.
constexpr auto operations = std::to_array<Operation>({
    {"||", 1, [](double a, double b) { return truth(a != 0 || b != 0); }},
    {"&&", 2, [](double a, double b) { return truth(a != 0 && b != 0); }},
    {"==", 3, [](double a, double b) { return truth(a == b); }},
    {"!=", 3, [](double a, double b) { return truth(a != b); }},
    {"<=", 4, [](double a, double b) { return truth(a <= b); }},
    {">=", 4, [](double a, double b) { return truth(a >= b); }},
    {"<", 4, [](double a, double b) { return truth(a < b); }},
    {">", 4, [](double a, double b) { return truth(a > b); }},
    {"+", 5, [](double a, double b) { return a + b; }},
    {"-", 5, [](double a, double b) { return a - b; }},
    {"*", 6, [](double a, double b) { return a * b; }},
    {"/", 6, [](double a, double b) { return a / b; }},
    {"%", 6, [](double a, double b) { return std::fmod(a, b); }},
    {"min", 0, [](double a, double b) { return std::min(a, b); }},
    {"max", 0, [](double a, double b) { return std::max(a, b); }},
    {"pow", 0, [](double a, double b) { return std::pow(a, b); }},
    {"mod", 0, [](double a, double b) { return std::fmod(a, b); }},
    {"floor", 0, [](double a, double) { return std::floor(a); }},
    {"ceil", 0, [](double a, double) { return std::ceil(a); }},
    {"round", 0, [](double a, double) { return std::round(a); }},
    {"abs", 0, [](double a, double) { return std::abs(a); }},
    {"sqrt", 0, [](double a, double) { return std::sqrt(a); }},
    {"log2", 0, [](double a, double) { return std::log2(a); }},
});

class Calculator {
public:
    Calculator(std::string_view text, const Names& names) : text_(text), names_(names) {}

    std::optional<double> whole() {
        const double value = above(0);
        return understood_ && trimmed(text_).empty() ? std::optional(value) : std::nullopt;
    }

private:
    bool take(std::string_view sign) {
        text_ = trimmed(text_);
        const bool found = text_.starts_with(sign);
        text_.remove_prefix(found ? sign.size() : 0);
        return found;
    }

    double fail() {
        understood_ = false;
        text_ = {};
        return 0;
    }

    double above(int precedence) {
        double value = operand();
        while (true) {
            const auto* next = std::ranges::find_if(operations, [&](const Operation& operation) {
                return operation.precedence > precedence && take(operation.sign);
            });
            if (next == operations.end()) {
                return value;
            }
            value = next->apply(value, above(next->precedence));
        }
    }

    double operand() {
        constexpr int deepest = 64;
        if (++depth_ > deepest) {
            return fail();
        }
        double value = 0;
        if (take("(")) {
            value = above(0);
            value = take(")") ? value : fail();
        } else if (take("-")) {
            value = -operand();
        } else if (take("+")) {
            value = operand();
        } else if (take("!")) {
            value = truth(operand() == 0);
        } else {
            value = numberOrName();
        }
        --depth_;
        return value;
    }

    double numberOrName() {
        double value = 0;
        if (!text_.empty() && (text_[0] == '.' || (text_[0] >= '0' && text_[0] <= '9'))) {
            const auto [end, problem] =
                std::from_chars(text_.data(), text_.data() + text_.size(), value);
            text_.remove_prefix(static_cast<std::size_t>(end - text_.data()));
            return problem == std::errc{} ? value : fail();
        }
        take("$");
        const std::string_view name = leadingWord(text_);
        text_.remove_prefix(name.size());
        if (!take("(")) {
            const std::optional<double> known = name.empty() ? std::nullopt : names_(name);
            return known ? *known : fail();
        }
        const auto* function = std::ranges::find(operations, name, &Operation::sign);
        if (function == operations.end()) {
            return fail();
        }
        value = above(0);
        value = function->apply(value, take(",") ? above(0) : value);
        return take(")") ? value : fail();
    }

    std::string_view text_;
    const Names& names_;
    int depth_ = 0;
    bool understood_ = true;
};

} // namespace

std::optional<double> evaluate(std::string_view text, const Names& names) {
    return Calculator(text, names).whole();
}

} // namespace txs::dialects
