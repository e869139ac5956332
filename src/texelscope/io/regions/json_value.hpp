#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/geometry.hpp"

namespace txs::io::region_io {

/// A view of one value in JSON text that scanJson has checked. Nothing is decoded until it is
/// asked for, so no tree is built. Asking for the wrong type throws Error.
class JsonValue {
public:
    /// An absent value, which is null.
    JsonValue() = default;
    /// Passes over any space, comment or separator before the value.
    explicit JsonValue(std::string_view text);

    [[nodiscard]] bool isNull() const { return text_.empty() || text_[0] == 'n'; }
    [[nodiscard]] bool isArray() const { return text_.starts_with('['); }
    [[nodiscard]] bool isObject() const { return text_.starts_with('{'); }
    [[nodiscard]] bool isString() const { return text_.starts_with('"'); }

    /// Also from a string that holds one.
    [[nodiscard]] double number() const;
    [[nodiscard]] int integer() const;
    [[nodiscard]] bool boolean(bool ifNull) const;
    /// A string's text, a number as it is written, or nothing for null.
    [[nodiscard]] std::string text() const;
    /// One spelling for 7, 7.0 and "7", which keeps every digit of a long number.
    [[nodiscard]] std::string identifier() const;

    class Iterator {
    public:
        explicit Iterator(std::string_view rest) : rest_(rest) { ++*this; }
        JsonValue operator*() const { return JsonValue(current_); }
        Iterator& operator++();
        bool operator==(std::nullptr_t) const { return current_.empty(); }

    private:
        std::string_view rest_;
        std::string_view current_;
    };

    /// An array's elements. Null has none.
    [[nodiscard]] Iterator begin() const;
    [[nodiscard]] static std::nullptr_t end() { return nullptr; }
    /// Null if there is none. It does not look for the element's end, so it is quick.
    [[nodiscard]] JsonValue first() const;

    [[noreturn]] void expected(std::string_view what) const;

private:
    friend class JsonObject;
    std::string_view text_;
};

/// An object's members, which are found in any letter case.
class JsonObject {
public:
    using Member = std::pair<std::string, JsonValue>;

    /// Null has no members.
    explicit JsonObject(JsonValue value);

    /// Null if it is absent.
    JsonValue operator[](std::string_view key) const;
    [[nodiscard]] JsonValue required(std::string_view key) const;
    [[nodiscard]] bool has(std::string_view key) const { return !(*this)[key].isNull(); }
    [[nodiscard]] const std::vector<Member>& members() const { return members_; }

private:
    std::vector<Member> members_;
};

/// `[x, y]`, with any further numbers ignored, or `{"x": x, "y": y}`.
Point pointFrom(JsonValue value);
/// Nothing if either is null or 0, which is how tools say that they do not know.
std::optional<Size> sizeFrom(JsonValue width, JsonValue height);

} // namespace txs::io::region_io
