#include "io/regions/json_value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

using CharacterSet = std::array<bool, 256>;

constexpr CharacterSet setOf(std::string_view characters) {
    CharacterSet set{};
    for (const char character : characters) {
        set[static_cast<std::uint8_t>(character)] = true;
    }
    return set;
}

constexpr CharacterSet fillers = setOf(" \t\r\n,:");
constexpr CharacterSet scalarEnds = setOf(" \t\r\n,:]}/");
constexpr CharacterSet structure = setOf("[]{}\"/");

std::size_t findIn(std::string_view text, std::size_t at, const CharacterSet& set, bool member) {
    while (at < text.size() && set[static_cast<std::uint8_t>(text[at])] != member) {
        ++at;
    }
    return at;
}

std::size_t commentEnd(std::string_view text, std::size_t at) {
    const std::string_view closer = text.substr(at).starts_with("/*") ? "*/" : "\n";
    const std::size_t found = text.find(closer, at + 2);
    return found == std::string_view::npos ? text.size() : found + closer.size();
}

std::size_t stringEnd(std::string_view text, std::size_t at) {
    while ((at = text.find('"', at + 1)) != std::string_view::npos) {
        const std::size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
        if (backslashes % 2 == 0) {
            return at + 1;
        }
    }
    return text.size();
}

std::string_view fromNextValue(std::string_view text) {
    std::size_t at = findIn(text, 0, fillers, false);
    while (at < text.size() && text[at] == '/') {
        at = findIn(text, commentEnd(text, at), fillers, false);
    }
    text.remove_prefix(at);
    return text.starts_with(']') || text.starts_with('}') ? std::string_view() : text;
}

std::size_t valueLength(std::string_view text) {
    if (text.starts_with('"')) {
        return stringEnd(text, 0);
    }
    if (!text.starts_with('[') && !text.starts_with('{')) {
        return findIn(text, 0, scalarEnds, true);
    }
    std::size_t depth = 1;
    std::size_t at = 1;
    while (depth > 0 && (at = findIn(text, at, structure, true)) < text.size()) {
        const char mark = text[at];
        at = mark == '"' ? stringEnd(text, at) : mark == '/' ? commentEnd(text, at) : at + 1;
        depth += mark == '[' || mark == '{' ? 1 : 0;
        depth -= mark == ']' || mark == '}' ? 1 : 0;
    }
    return at;
}

/// Decodes the \uXXXX escapes that start `rest`. As in Python, \udc80 to \udcff on their own
/// stand for bytes that are not UTF-8.
void takeUnicodeEscapes(std::string_view& rest, std::string& text) {
    std::string units;
    unsigned previous = 0;
    while (rest.starts_with("\\u") && rest.size() >= 6) {
        unsigned unit = 0;
        std::from_chars(rest.data() + 2, rest.data() + 6, unit, 16);
        rest.remove_prefix(6);
        if (unit >= 0xDC80 && unit <= 0xDCFF && previous >> 10 != 0x36) {
            text += fromUtf16(std::exchange(units, {}), true) + static_cast<char>(unit);
        } else {
            units += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
        }
        previous = unit;
    }
    text += fromUtf16(units, true);
}

std::string unescaped(std::string_view rest) {
    std::string text;
    for (std::size_t at = rest.find('\\'); at != std::string_view::npos && at + 1 < rest.size();
         at = rest.find('\\')) {
        text += rest.substr(0, at);
        rest.remove_prefix(at);
        if (rest[1] == 'u' && rest.size() >= 6) {
            takeUnicodeEscapes(rest, text);
            continue;
        }
        const std::size_t control = std::string_view("bfnrt").find(rest[1]);
        text += control == std::string_view::npos ? rest[1] : "\b\f\n\r\t"[control];
        rest.remove_prefix(2);
    }
    return text += rest;
}

} // namespace

JsonValue::JsonValue(std::string_view text) : text_(fromNextValue(text)) {}

void JsonValue::expected(std::string_view what) const {
    throw Error(
        fmt::format("expected {} but found {}; correct it, or export the file again", what,
                    text_.empty() ? "nothing" : excerpt(text_.substr(0, valueLength(text_)))));
}

double JsonValue::number() const {
    const std::optional<double> value = isString()
                                            ? parseNumber(trimmed(text()))
                                            : parseNumber(text_.substr(0, valueLength(text_)));
    if (!value) {
        expected("a number");
    }
    return *value;
}

int JsonValue::integer() const {
    const double value = number();
    if (!(std::abs(value) <= 0x7FFFFFFF) || value != std::floor(value)) {
        expected("a whole number");
    }
    return static_cast<int>(value);
}

bool JsonValue::boolean(bool ifNull) const {
    if (isNull()) {
        return ifNull;
    }
    const std::string word = text();
    if (!isAnyOf(word, {"true", "false", "1", "0"})) {
        expected("true or false");
    }
    return isAnyOf(word, {"true", "1"});
}

std::string JsonValue::text() const {
    if (isArray() || isObject()) {
        expected("text");
    }
    const std::string_view written = text_.substr(0, isNull() ? 0 : valueLength(text_));
    return isString() ? unescaped(repairUtf8(written.substr(1, written.size() - 2)))
                      : std::string(written);
}

std::string JsonValue::identifier() const {
    std::string id = text();
    if (!isString() && id.ends_with(".0")) {
        id.resize(id.size() - 2);
    }
    return id;
}

JsonValue::Iterator& JsonValue::Iterator::operator++() {
    rest_ = fromNextValue(rest_);
    current_ = rest_.substr(0, valueLength(rest_));
    rest_.remove_prefix(current_.size());
    return *this;
}

JsonValue::Iterator JsonValue::begin() const {
    if (!isArray() && !isNull()) {
        expected("a list");
    }
    return Iterator(isArray() ? text_.substr(1) : std::string_view());
}

JsonValue JsonValue::first() const {
    return isArray() ? JsonValue(text_.substr(1)) : JsonValue();
}

JsonObject::JsonObject(JsonValue value) {
    if (value.isNull()) {
        return;
    }
    if (!value.isObject()) {
        value.expected("an object");
    }
    for (JsonValue::Iterator at(value.text_.substr(1)); at != nullptr; ++at) {
        std::string key = (*at).text();
        members_.emplace_back(std::move(key), *++at);
    }
}

JsonValue JsonObject::operator[](std::string_view key) const {
    // Of two members with one key the last counts, as in Python and JavaScript.
    const auto found = std::find_if(members_.rbegin(), members_.rend(), [&](const Member& member) {
        return sameWord(member.first, key);
    });
    return found == members_.rend() ? JsonValue() : found->second;
}

JsonValue JsonObject::required(std::string_view key) const {
    const JsonValue value = (*this)[key];
    if (value.isNull()) {
        throw Error(fmt::format("\"{}\" is missing; add it, or export the file again", key));
    }
    return value;
}

Point pointFrom(JsonValue value) {
    if (value.isObject()) {
        const JsonObject point(value);
        return {point.required("x").number(), point.required("y").number()};
    }
    if (value.isArray()) {
        JsonValue::Iterator at = value.begin();
        const JsonValue x = *at;
        if (++at != nullptr) {
            return {x.number(), (*at).number()};
        }
    }
    value.expected("a vertex such as [10, 20]");
}

std::optional<Size> sizeFrom(JsonValue width, JsonValue height) {
    if (width.isNull() || height.isNull()) {
        return std::nullopt;
    }
    const Size size{width.integer(), height.integer()};
    return size.width > 0 && size.height > 0 ? std::optional(size) : std::nullopt;
}

} // namespace txs::io::region_io
