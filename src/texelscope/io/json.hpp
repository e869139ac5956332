#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rapidjson/fwd.h>

/// RapidJSON's values with our error messages, and without its headers.
namespace txs::io {

struct JsonAllocator;
using JsonNode =
    rapidjson::GenericValue<rapidjson::UTF8<char>, rapidjson::MemoryPoolAllocator<JsonAllocator>>;

/// Points into a JsonDocument. Asking for the wrong type throws Error.
class JsonValue {
public:
    /// An absent value is null.
    explicit JsonValue(const JsonNode* node = nullptr) : node_(node) {}

    [[nodiscard]] bool isNull() const;
    [[nodiscard]] bool isArray() const;
    [[nodiscard]] bool isObject() const;
    [[nodiscard]] bool isString() const;
    [[nodiscard]] bool isBoolean() const;
    /// Null, or a string, list or object with nothing in it.
    [[nodiscard]] bool isEmpty() const;

    /// Also from a string that holds one.
    [[nodiscard]] double number() const;
    [[nodiscard]] int integer() const;
    [[nodiscard]] bool boolean(bool ifNull) const;
    /// A string's text, a number as it is written, or nothing for null.
    [[nodiscard]] std::string text() const;
    /// One spelling for 7, 7.0 and "7", which keeps every digit of a long number.
    [[nodiscard]] std::string identifier() const;

    /// Of a list. Null has no elements.
    [[nodiscard]] std::size_t size() const;
    /// Null past the end, or if this is no list.
    JsonValue operator[](std::size_t index) const;
    [[nodiscard]] JsonValue first() const { return (*this)[0]; }

    struct Iterator {
        const JsonNode* list;
        std::size_t index;
        std::size_t count;
        JsonValue operator*() const { return JsonValue(list)[index]; }
        Iterator& operator++() {
            ++index;
            return *this;
        }
        bool operator==(std::nullptr_t) const { return index >= count; }
    };
    [[nodiscard]] Iterator begin() const { return {node_, 0, size()}; }
    [[nodiscard]] static std::nullptr_t end() { return nullptr; }

    [[noreturn]] void expected(std::string_view what) const;

private:
    friend class JsonObject;
    const JsonNode* node_;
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
    [[nodiscard]] std::vector<Member> members() const;

private:
    const JsonNode* node_;
};

class JsonDocument {
public:
    /// Throws Error, also past the limit on nesting. NaN, Infinity, comments and trailing commas
    /// are accepted.
    explicit JsonDocument(std::string_view text);
    ~JsonDocument();

    [[nodiscard]] JsonValue root() const&;
    [[nodiscard]] JsonValue root() const&& = delete;

private:
    struct Tree;
    std::unique_ptr<Tree> tree_;
};

/// Throws Error, naming the limit, if lists and objects are nested too deep.
void checkJsonDepth(int depth);
/// RapidJSON's words for an error code, to go within a message.
std::string jsonErrorCause(int code);
/// Without the space, comments and separators before the next value.
std::string_view fromNextJsonValue(std::string_view text);

/// A value as RapidJSON has written it.
class Json {
public:
    using Members = std::vector<std::pair<std::string_view, Json>>;
    enum class Layout : std::uint8_t { OneLine, LineEach };

    Json(std::nullptr_t = nullptr) : text_("null") {}
    template <std::same_as<bool> Bool> Json(Bool value) : text_(value ? "true" : "false") {}
    template <std::integral Integer>
    requires(!std::same_as<Integer, bool>) Json(Integer value) : text_(std::to_string(value)) {}
    /// The shortest form that reads back the same. NaN and infinities become strings.
    Json(double value);
    /// A byte that is not UTF-8 becomes one of \udc80 to \udcff, as in Python, and so reads back.
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view(text)) {}
    Json(const char* text) : Json(std::string_view(text)) {}

    /// Text that is JSON already.
    static Json raw(std::string_view text);
    static Json object(const Members& members, Layout layout = Layout::OneLine);
    static Json list(const std::vector<Json>& items, Layout layout = Layout::OneLine);
    template <typename Items, typename Convert>
    static Json listOf(const Items& items, Convert&& convert, Layout layout = Layout::OneLine) {
        std::vector<Json> converted;
        converted.reserve(items.size());
        for (const auto& item : items) {
            converted.emplace_back(convert(item));
        }
        return list(converted, layout);
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::string text_;
};

/// The text of a file that holds one object, with a line for each member.
inline std::string jsonFile(const Json::Members& members) {
    return Json::object(members, Json::Layout::LineEach).text() + '\n';
}

} // namespace txs::io
