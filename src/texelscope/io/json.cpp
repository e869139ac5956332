#include "io/json.hpp"

#include <cmath>
#include <cstdlib>
#include <new>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/parse_number.hpp"
#include "io/rapidjson.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io {

/// RapidJSON's own goes on with a null pointer when memory runs out.
struct JsonAllocator : rapidjson::CrtAllocator {
    void* Malloc(std::size_t size) { return Realloc(nullptr, 0, size); }
    void* Realloc(void* old, std::size_t oldSize, std::size_t size) {
        void* block = CrtAllocator::Realloc(old, oldSize, size);
        if (block == nullptr && size > 0) {
            throw std::bad_alloc();
        }
        return block;
    }
};

namespace {

using JsonPool = rapidjson::MemoryPoolAllocator<JsonAllocator>;
using JsonDom = rapidjson::GenericDocument<rapidjson::UTF8<>, JsonPool, JsonAllocator>;
using JsonBuffer = rapidjson::GenericStringBuffer<rapidjson::UTF8<>, JsonAllocator>;

/// Passes the parser's events to a document, within the limit on nesting.
struct ShallowBuilder : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ShallowBuilder> {
    explicit ShallowBuilder(JsonDom& into) : dom(into) {}

    bool Null() { return dom.Null(); }
    bool Bool(bool value) { return dom.Bool(value); }
    /// Keys and numbers too.
    bool String(const char* text, rapidjson::SizeType size, bool) {
        return dom.String(text, size, false);
    }
    bool StartObject() { return checkJsonDepth(++depth), dom.StartObject(); }
    bool StartArray() { return checkJsonDepth(++depth), dom.StartArray(); }
    bool EndObject(rapidjson::SizeType count) { return --depth, dom.EndObject(count); }
    bool EndArray(rapidjson::SizeType count) { return --depth, dom.EndArray(count); }

    JsonDom& dom;
    int depth = 0;
};

std::string_view charactersOf(const JsonNode& node) {
    return {node.GetString(), node.GetStringLength()};
}

/// RapidJSON leaves a lone \udc80 to \udcff as three bytes. As in Python it stands for one.
std::string withEscapedBytes(std::string_view rest) {
    std::string text;
    for (std::size_t at = 0; at + 2 < rest.size(); ++at) {
        if (rest[at] == '\xED' && (rest[at + 1] & 0xFE) == 0xB2 && (rest[at + 2] & 0xC0) == 0x80) {
            text += rest.substr(0, at);
            text += static_cast<char>(rest[at + 1] << 6 | (rest[at + 2] & 0x3F));
            rest.remove_prefix(at + 3);
            at = std::string_view::npos;
        }
    }
    return text += rest;
}

/// The start of a value, for a message.
void sketch(JsonValue value, std::string& text) {
    constexpr std::size_t enough = 80;
    if (value.isObject()) {
        text += "{...}";
    } else if (value.isArray()) {
        text += '[';
        for (std::size_t index = 0; index < value.size() && text.size() < enough; ++index) {
            sketch(value[index], text += index > 0 ? ", " : "");
        }
        text += ']';
    } else {
        text += value.isNull() ? "null" : value.text();
    }
}

/// `write` gets a RapidJSON writer, and a function that gives it a finished value.
template <typename Write> Json writtenBy(Json::Layout layout, Write&& write) {
    JsonBuffer buffer;
    const auto run = [&](auto& writer) {
        write(writer, [&](const Json& value) {
            std::string_view text = value.text();
            std::string indented;
            if (text.find('\n') != std::string_view::npos) {
                for (const char letter : text) {
                    letter == '\n' ? indented += "\n  " : indented += letter;
                }
                text = indented;
            }
            writer.RawValue(text.data(), text.size(), rapidjson::kStringType);
        });
    };
    if (layout == Json::Layout::OneLine) {
        rapidjson::Writer<JsonBuffer> writer(buffer);
        run(writer);
    } else {
        rapidjson::PrettyWriter<JsonBuffer> writer(buffer);
        run(writer.SetIndent(' ', 2));
    }
    return Json::raw({buffer.GetString(), buffer.GetSize()});
}

} // namespace

/// Parsed in place, with each number kept as its text: RapidJSON's own conversion is not exact,
/// and an id may have more digits than a double.
struct JsonDocument::Tree {
    /// After one space, so that every value has a character before it.
    std::string text;
    JsonPool pool{std::min<std::size_t>(4 * text.size(), 1 << 20)};
    JsonDom dom{&pool};
};

JsonDocument::JsonDocument(std::string_view text) : tree_(new Tree{std::string(" ").append(text)}) {
    rapidjson::ParseResult result;
    auto parse = [&](JsonDom& dom) {
        rapidjson::InsituStringStream stream(tree_->text.data());
        ShallowBuilder builder(dom);
        result = rapidjson::Reader()
                     .Parse<lenientJson | rapidjson::kParseInsituFlag |
                            rapidjson::kParseNumbersAsStringsFlag>(stream, builder);
        return !result.IsError();
    };
    tree_->dom.Populate(parse);
    if (result.IsError()) {
        throw Error(fmt::format("byte {}: not valid JSON ({}); correct it, or save the file again",
                                result.Offset(), jsonErrorCause(result.Code())));
    }
}

JsonDocument::~JsonDocument() = default;

JsonValue JsonDocument::root() const& {
    return JsonValue(&tree_->dom);
}

void checkJsonDepth(int depth) {
    if (depth > limits::jsonNesting) {
        throw Error(fmt::format("the JSON is nested deeper than the limit of {} levels; check "
                                "that this is the right file",
                                limits::jsonNesting));
    }
}

std::string jsonErrorCause(int code) {
    std::string cause =
        lowerCase(rapidjson::GetParseError_En(static_cast<rapidjson::ParseErrorCode>(code)));
    cause.pop_back();
    return cause;
}

std::string_view fromNextJsonValue(std::string_view text) {
    for (;;) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,:"), text.size()));
        if (!text.starts_with('/')) {
            return text;
        }
        const std::string_view closer = text.starts_with("/*") ? "*/" : "\n";
        const std::size_t end = text.find(closer, 2);
        text.remove_prefix(end == std::string_view::npos ? text.size() : end + closer.size());
    }
}

bool JsonValue::isNull() const {
    return node_ == nullptr || node_->IsNull();
}

bool JsonValue::isArray() const {
    return node_ != nullptr && node_->IsArray();
}

bool JsonValue::isObject() const {
    return node_ != nullptr && node_->IsObject();
}

bool JsonValue::isBoolean() const {
    return node_ != nullptr && node_->IsBool();
}

bool JsonValue::isString() const {
    // Its quote tells a string from a number.
    return node_ != nullptr && node_->IsString() && node_->GetString()[-1] == '"';
}

bool JsonValue::isEmpty() const {
    return isNull() || (isArray() && node_->Empty()) || (isObject() && node_->ObjectEmpty()) ||
           (isString() && node_->GetStringLength() == 0);
}

void JsonValue::expected(std::string_view what) const {
    std::string found;
    sketch(*this, found);
    throw Error(fmt::format("expected {} but found {}; correct it, or export the file again", what,
                            node_ == nullptr ? "nothing" : excerpt(found)));
}

double JsonValue::number() const {
    const std::optional<double> value = node_ != nullptr && node_->IsString()
                                            ? parseNumber(trimmed(charactersOf(*node_)))
                                            : std::nullopt;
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
    if (isNull()) {
        return {};
    }
    return node_->IsBool() ? Json(node_->GetBool()).text() : withEscapedBytes(charactersOf(*node_));
}

std::string JsonValue::identifier() const {
    std::string id = text();
    if (!isString() && id.ends_with(".0")) {
        id.resize(id.size() - 2);
    }
    return id;
}

std::size_t JsonValue::size() const {
    if (!isArray() && !isNull()) {
        expected("a list");
    }
    return isArray() ? node_->Size() : 0;
}

JsonValue JsonValue::operator[](std::size_t index) const {
    return JsonValue(isArray() && index < node_->Size() ? node_->Begin() + index : nullptr);
}

JsonObject::JsonObject(JsonValue value) : node_(value.isObject() ? value.node_ : nullptr) {
    if (!value.isObject() && !value.isNull()) {
        value.expected("an object");
    }
}

JsonValue JsonObject::operator[](std::string_view key) const {
    // Of two members with one key the last counts, as in Python and JavaScript.
    for (auto left = node_ == nullptr ? 0 : node_->MemberCount(); left > 0; --left) {
        if (const auto member = node_->MemberBegin() + (left - 1);
            sameWord(charactersOf(member->name), key)) {
            return JsonValue(&member->value);
        }
    }
    return JsonValue();
}

JsonValue JsonObject::required(std::string_view key) const {
    const JsonValue value = (*this)[key];
    if (value.isNull()) {
        throw Error(fmt::format("\"{}\" is missing; add it, or export the file again", key));
    }
    return value;
}

std::vector<JsonObject::Member> JsonObject::members() const {
    std::vector<Member> all;
    if (node_ != nullptr) {
        for (const auto& member : node_->GetObject()) {
            all.emplace_back(JsonValue(&member.name).text(), JsonValue(&member.value));
        }
    }
    return all;
}

Json::Json(double value) : text_(fmt::format("{}", value)) {
    if (!std::isfinite(value)) {
        *this = Json(text_);
    }
}

Json::Json(std::string_view text) {
    const Json quoted = writtenBy(Layout::OneLine, [&](auto& writer, auto&&) {
        writer.String(text.empty() ? "" : text.data(),
                      static_cast<rapidjson::SizeType>(text.size()));
    });
    for (std::string_view rest = quoted.text_; !rest.empty();) {
        const std::size_t length = utf8Length(rest);
        length > 0 ? text_ += rest.substr(0, length)
                   : text_ += fmt::format("\\udc{:02x}", static_cast<std::uint8_t>(rest[0]));
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
}

Json Json::raw(std::string_view text) {
    Json value;
    value.text_ = text;
    return value;
}

Json Json::object(const Members& members, Layout layout) {
    return writtenBy(layout, [&](auto& writer, auto&& put) {
        writer.StartObject();
        for (const auto& [key, value] : members) {
            put(Json(key));
            put(value);
        }
        writer.EndObject();
    });
}

Json Json::list(const std::vector<Json>& items, Layout layout) {
    return writtenBy(layout, [&](auto& writer, auto&& put) {
        writer.StartArray();
        for (const Json& item : items) {
            put(item);
        }
        writer.EndArray();
    });
}

} // namespace txs::io
