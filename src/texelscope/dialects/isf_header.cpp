#include "dialects/isf_header.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#ifdef TEXELSCOPE_WITH_JSON
// RapidJSON's stack adds to a null pointer before its first allocation, which does no harm.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/internal/stack.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#endif

#include "core/parse_number.hpp"
#include "dialects/tokens.hpp"

namespace txs::dialects {

std::string_view isfHeaderOf(std::string_view text) {
    // A licence may come first.
    while ((text = trimmed(text)).starts_with("//") || text.starts_with("/*")) {
        const bool block = text[1] == '*';
        const std::size_t end = block ? text.find("*/", 2) : text.find_first_of("\r\n");
        if (end == std::string_view::npos) {
            break;
        }
        if (const std::string_view inside = trimmed(text.substr(2, end - 2));
            block && inside.starts_with('{')) {
            const std::string_view next = trimmed(inside.substr(1));
            if (next.starts_with('"') || next == "}") {
                return inside;
            }
        }
        text.remove_prefix(end + (block ? 2 : 1));
    }
    return {};
}

#ifndef TEXELSCOPE_WITH_JSON

void readIsfHeader(std::string_view /*text*/, Description& /*shader*/) {
    throw Mistake{0, "this build reads no ISF; configure it with TEXELSCOPE_WITH_FILES=ON"};
}

#else

namespace {

using JsonNode = rapidjson::Value;

std::string textOf(const JsonNode& value) {
    return value.IsString()   ? std::string(value.GetString())
           : value.IsNumber() ? fmt::format("{}", value.GetDouble())
                              : std::string();
}

/// In any letter case. Null if there is none.
const JsonNode& memberOf(const JsonNode& object, std::string_view key) {
    static const JsonNode none;
    if (object.IsObject()) {
        for (const auto& member : object.GetObject()) {
            if (lowerCase(textOf(member.name)) == key) {
                return member.value;
            }
        }
    }
    return none;
}

std::optional<double> numberOf(const JsonNode& value) {
    const std::string text = value.IsBool() ? (value.GetBool() ? "1" : "0") : textOf(value);
    const std::optional<double> number =
        isOneOf(lowerCase(text), {"true", "yes"}) ? 1 : parseNumber(text);
    return number && std::isfinite(*number) ? number : std::nullopt;
}

/// So many numbers, or else none.
std::vector<double> numbersOf(const JsonNode& value, std::size_t count) {
    std::vector<double> numbers;
    if (value.IsArray()) {
        for (const JsonNode& item : value.GetArray()) {
            numbers.push_back(numberOf(item).value_or(0));
        }
        // A colour may lack its alpha.
        numbers.resize(count, count == 4 ? 1 : 0);
    } else if (const std::optional<double> number = numberOf(value)) {
        numbers.assign(count, *number);
    }
    return numbers;
}

/// The items of a list, or the members of an object, each with its name if it has one.
template <typename Visit> void forEachEntry(const JsonNode& entries, const Visit& visit) {
    if (entries.IsArray()) {
        for (const JsonNode& item : entries.GetArray()) {
            visit(textOf(item.IsString() ? item : memberOf(item, "name")), item);
        }
    } else if (entries.IsObject()) {
        for (const auto& member : entries.GetObject()) {
            visit(textOf(member.name), member.value);
        }
    }
}

class HeaderReader {
public:
    HeaderReader(std::string_view text, Description& shader)
        : text_(text), header_(isfHeaderOf(text)), shader_(shader) {}

    void read() {
        using namespace rapidjson;
        // The parser recurses for each.
        constexpr std::ptrdiff_t mostBrackets = 2048;
        if (header_.size() > std::size_t{1} << 18 ||
            std::ranges::count(header_, '[') + std::ranges::count(header_, '{') > mostBrackets) {
            throw Mistake{lineAt(0),
                          "the ISF header is past the limit of 256 KiB and 2048 brackets"};
        }
        Document root;
        root.Parse<kParseTrailingCommasFlag | kParseCommentsFlag | kParseFullPrecisionFlag>(
            std::string(header_).c_str());
        if (root.HasParseError()) {
            throw Mistake{lineAt(root.GetErrorOffset()),
                          fmt::format("the ISF header is not valid JSON: {}",
                                      GetParseError_En(root.GetParseError()))};
        }
        forEachEntry(
            memberOf(root, "inputs"),
            [this](const std::string& name, const JsonNode& entry) { input(name, entry); });
        chooseFrame();
        forEachEntry(
            memberOf(root, "imported"), [this](const std::string& name, const JsonNode& entry) {
                requireFew(shader_.samplers.size());
                const std::string path = textOf(memberOf(entry, "path"));
                if (path.empty()) {
                    throw Mistake{lineOf(name), fmt::format("the import {} needs the PATH of one "
                                                            "image; cube maps are not read",
                                                            name)};
                }
                shader_.samplers.push_back(
                    {.name = checked(name), .imported = path, .line = lineOf(name)});
            });
        forEachEntry(memberOf(root, "passes"), [this](const std::string&, const JsonNode& entry) {
            const std::string target = textOf(memberOf(entry, "target"));
            requireFew(shader_.passes.size());
            shader_.passes.push_back(
                {.target = target.empty() ? target : checked(target), .line = lineOf(target)});
            readBuffer(entry, shader_.passes.back());
        });
        // ISF 1 lists them apart from the passes.
        forEachEntry(memberOf(root, "persistent_buffers"),
                     [this](const std::string& name, const JsonNode& entry) {
                         for (PassEntry& pass : shader_.passes) {
                             if (!name.empty() && pass.target == name) {
                                 readBuffer(entry, pass);
                                 pass.persistent = true;
                             }
                         }
                     });
    }

private:
    [[nodiscard]] std::size_t lineAt(std::size_t offset) const {
        const char* place = header_.data() + std::min(offset, header_.size());
        return 1 + static_cast<std::size_t>(std::count(text_.data(), place, '\n'));
    }

    [[nodiscard]] std::size_t lineOf(const std::string& name) const {
        const std::size_t found = header_.find('"' + name + '"');
        return lineAt(found == std::string_view::npos ? 0 : found);
    }

    static void requireFew(std::size_t count) {
        if (constexpr std::size_t most = 512; count >= most) {
            throw Mistake{0, "the ISF header is past the limit of 512 inputs or passes"};
        }
    }

    /// A name goes into the shader's text.
    [[nodiscard]] const std::string& checked(const std::string& name) const {
        if (!Token{name}.isWord() || leadingWord(name) != name) {
            throw Mistake{lineOf(name), "a NAME or a TARGET must be a GLSL identifier"};
        }
        return name;
    }

    static void readBuffer(const JsonNode& entry, PassEntry& pass) {
        pass.width = pass.width.empty() ? textOf(memberOf(entry, "width")) : pass.width;
        pass.height = pass.height.empty() ? textOf(memberOf(entry, "height")) : pass.height;
        pass.floats = pass.floats || numberOf(memberOf(entry, "float")).value_or(0) != 0;
        pass.persistent = numberOf(memberOf(entry, "persistent")).value_or(0) != 0;
    }

    void input(const std::string& name, const JsonNode& entry) {
        using Control = Input::Control;
        requireFew(shader_.inputs.size() + shader_.samplers.size());
        const std::string type = lowerCase(textOf(memberOf(entry, "type")));
        if (isOneOf(type, {"image", "audio", "audiofft"})) {
            shader_.samplers.push_back(
                {.name = checked(name), .readsFrame = type == "image", .line = lineOf(name)});
            return;
        }
        if (!isOneOf(type, {"float", "bool", "event", "long", "int", "color", "point2d"})) {
            throw Mistake{lineOf(name),
                          fmt::format("the TYPE of {} must be float, bool, event, long, color, "
                                      "point2D, image, audio or audioFFT",
                                      checked(name))};
        }
        const std::size_t size = type == "color" ? 4 : type == "point2d" ? 2 : 1;
        const bool isSwitch = type == "bool" || type == "event";
        Input made{.name = checked(name),
                   .help = textOf(memberOf(entry, "label")),
                   .control = isSwitch    ? Control::Switch
                              : size == 4 ? Control::Color
                              : size == 2 ? Control::Point
                                          : Control::Slider,
                   .kind = isSwitch || type == "long" || type == "int" ? ShaderValue::Kind::Signed
                                                                       : ShaderValue::Kind::Float,
                   .defaults = numbersOf(memberOf(entry, "default"), size),
                   .low = numbersOf(memberOf(entry, "min"), size),
                   .high = numbersOf(memberOf(entry, "max"), size)};
        made.low.resize(made.high.size());
        if (made.kind == ShaderValue::Kind::Signed && !isSwitch) {
            readMenu(entry, made);
        }
        if (made.defaults.empty()) {
            made.defaults.assign(size, made.choices.empty() ? 0 : made.choices.front().value);
        }
        if (made.kind == ShaderValue::Kind::Signed) {
            made.defaults[0] =
                isSwitch ? (made.defaults[0] != 0 ? 1 : 0) : std::trunc(made.defaults[0]);
        }
        shader_.inputs.push_back(std::move(made));
    }

    static void readMenu(const JsonNode& entry, Input& made) {
        const JsonNode& values = memberOf(entry, "values");
        const JsonNode& labels = memberOf(entry, "labels");
        for (rapidjson::SizeType index = 0; values.IsArray() && index < values.Size(); ++index) {
            const bool labelled = labels.IsArray() && index < labels.Size();
            made.choices.push_back({textOf(labelled ? labels[index] : values[index]),
                                    std::trunc(numberOf(values[index]).value_or(0))});
            made.control = Input::Control::Menu;
        }
    }

    /// `inputImage`, or else the first image.
    void chooseFrame() {
        std::vector<Sampler>& samplers = shader_.samplers;
        auto frame = std::ranges::find(samplers, "inputImage", &Sampler::name);
        frame =
            frame != samplers.end() ? frame : std::ranges::find_if(samplers, &Sampler::readsFrame);
        for (auto sampler = samplers.begin(); sampler != samplers.end(); ++sampler) {
            sampler->readsFrame = sampler == frame;
        }
    }

    std::string_view text_;
    std::string_view header_;
    Description& shader_;
};

} // namespace

void readIsfHeader(std::string_view text, Description& shader) {
    HeaderReader(text, shader).read();
}

#endif

} // namespace txs::dialects
