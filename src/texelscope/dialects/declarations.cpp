#include "dialects/declarations.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace txs::dialects {
namespace {

bool isQualifier(std::string_view word) {
    return isOneOf(word,
                   {"uniform",   "in",       "out",      "varying",       "attribute", "buffer",
                    "const",     "flat",     "smooth",   "noperspective", "centroid",  "sample",
                    "invariant", "precise",  "lowp",     "mediump",       "highp",     "readonly",
                    "writeonly", "restrict", "coherent", "volatile"});
}

class DeclarationReader {
public:
    explicit DeclarationReader(Tokens& tokens) : tokens_(tokens), code_(tokens.code()) {}

    std::vector<Declaration> all() {
        for (std::size_t start = 0; start < code_.size();) {
            const std::size_t end = endOfStatement(start, code_.size());
            if (tokens_.at(end) == ";") {
                statement(start, end);
            }
            start = end + 1;
        }
        return std::move(found_);
    }

private:
    /// Its semicolon, or the last brace of a function.
    [[nodiscard]] std::size_t endOfStatement(std::size_t at, std::size_t limit) const {
        for (; at < limit && code_[at] != ";"; ++at) {
            if (code_[at] == "{") {
                const bool function = tokens_.at(at - 1) == ")";
                at = tokens_.closing(at);
                if (function) {
                    break;
                }
            }
        }
        return std::min(at, limit);
    }

    /// The index of the type. With `strip`, each `layout(...)` on the way goes.
    std::size_t pastQualifiers(std::size_t at, std::size_t end, bool strip) {
        for (; at < end; ++at) {
            if (code_[at] == "layout" && tokens_.at(at + 1) == "(" &&
                tokens_.closing(at + 1) < end) {
                const std::size_t last = tokens_.closing(at + 1);
                if (strip) {
                    tokens_.replace(Tokens::between(code_[at], code_[last]), "");
                }
                at = last;
            } else if (!isQualifier(code_[at].text) &&
                       // A precision may be a macro, as in `uniform LOWP vec4 a`.
                       !(code_[at].isWord() && tokens_.at(at + 1).isWord() &&
                         tokens_.at(at + 2).isWord())) {
                break;
            }
        }
        return at;
    }

    void statement(std::size_t start, std::size_t end) {
        const std::size_t type = pastQualifiers(start, end, false);
        Declaration shared{.qualifiers = code_.subspan(start, type - start)};
        if (shared.has("buffer")) {
            throw Mistake{code_[start].line, "a shader gets no storage buffer here; read and write "
                                             "images in its place"};
        }
        shared.storage = shared.has("uniform")                       ? "uniform"
                         : shared.has("in") || shared.has("varying") ? "in"
                         : shared.has("out")                         ? "out"
                                                                     : "";
        if (shared.storage.empty() || type + 1 >= end) {
            return;
        }
        if (code_[type + 1] == "{") {
            block(shared, type, end);
            return;
        }
        // Rows are stored from the top, so `origin_upper_left` needs nothing done.
        if (code_[type + 1] == "gl_FragCoord") {
            tokens_.replace(Tokens::between(code_[start], code_[end]), "");
            return;
        }
        pastQualifiers(start, end, shared.storage != "out");
        declarators(shared, type, end);
    }

    void block(Declaration shared, std::size_t name, std::size_t end) {
        const std::size_t last = tokens_.closing(name + 1);
        if (last >= end) {
            return;
        }
        const bool uniform = shared.storage == "uniform";
        shared.instance = last + 1 < end ? code_[last + 1].text : "";
        shared.block = Tokens::between(code_[name], code_[last]);
        const Token& first = shared.qualifiers.front();
        if (!uniform) {
            pastQualifiers(name - shared.qualifiers.size(), end, true);
        } else if (shared.instance.empty()) {
            tokens_.replace(Tokens::between(first, code_[name + 1]), "");
            tokens_.replace(Tokens::between(code_[last], code_[end]), "");
        } else {
            tokens_.replace(Tokens::between(first, shared.qualifiers.back()), "uniform struct");
        }
        for (std::size_t start = name + 2; start < last;) {
            const std::size_t stop = endOfStatement(start, last);
            if (uniform && shared.instance.empty()) {
                tokens_.replace(code_[start].text.substr(0, 0), "uniform ");
            }
            declarators(shared, pastQualifiers(start, stop, uniform), stop);
            start = stop + 1;
        }
    }

    /// Reads `float a = 1.0, b`.
    void declarators(Declaration each, std::size_t type, std::size_t end) {
        each.type = tokens_.at(type).text;
        each.comment = tokens_.commentAfter(code_[end]);
        for (std::size_t at = type + 1; at < end && code_[at].isWord(); ++at) {
            each.name = code_[at];
            each.array = code_[at + 1] == "[";
            std::size_t value = 0;
            for (; at < end && code_[at] != ","; ++at) {
                value = value == 0 && code_[at] == "=" ? at + 1 : value;
                at = isOneOf(code_[at].text, {"(", "[", "{"}) ? tokens_.closing(at) : at;
            }
            at = std::min(at, end);
            each.initialiser = value > 0 ? code_.subspan(value, at - value) : code_.first(0);
            found_.push_back(each);
        }
    }

    Tokens& tokens_;
    std::span<const Token> code_;
    std::vector<Declaration> found_;
};

std::optional<double> takeNumber(std::string_view& text) {
    text = trimmed(text);
    if (const std::string_view word = leadingWord(text); word == "true" || word == "false") {
        text.remove_prefix(word.size());
        return word == "true" ? 1 : 0;
    }
    const std::string_view digits = text.substr(0, text.find(".."));
    double value = 0;
    const auto [end, problem] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (problem != std::errc{} || !std::isfinite(value)) {
        return std::nullopt;
    }
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    text.remove_prefix(std::min(text.find_first_not_of("fFuU"), text.size()));
    return value;
}

bool takeSign(std::string_view& text, std::string_view expected) {
    text = trimmed(text);
    const bool found = text.starts_with(expected);
    text.remove_prefix(found ? expected.size() : 0);
    return found;
}

/// Reads `1.5`, `vec3(1.5)` or `vec3(1, 2, 3)`.
bool readInitialiser(const Declaration& uniform, std::vector<double>& values) {
    std::string_view text =
        Tokens::between(uniform.initialiser.front(), uniform.initialiser.back());
    const bool constructed = takeSign(text, uniform.type) && takeSign(text, "(");
    std::vector<double> given;
    do {
        const std::optional<double> value = takeNumber(text);
        if (!value) {
            return false;
        }
        given.push_back(*value);
    } while (constructed && takeSign(text, ","));
    if (given.size() == 1) {
        given.assign(values.size(), double{given.front()});
    }
    const bool whole = given.size() == values.size() && (!constructed || takeSign(text, ")"));
    values = std::move(given);
    return whole && text.empty();
}

/// Reads `0..4 Help`, or `{soft, hard} Help`.
void readComment(std::string_view comment, Input& input) {
    std::string_view rest = comment;
    const std::optional<double> low = takeNumber(rest);
    const std::optional<double> high = takeSign(rest, "..") ? takeNumber(rest) : std::nullopt;
    const std::size_t brace = comment.find('}');
    if (low && high && *low < *high) {
        input.low.assign(input.defaults.size(), *low);
        input.high.assign(input.defaults.size(), *high);
        comment = rest;
    } else if (comment.starts_with('{') && brace != std::string_view::npos &&
               input.kind != ShaderValue::Kind::Float && input.defaults.size() == 1) {
        for (std::size_t start = 1; start < brace;) {
            const std::size_t end = std::min(comment.find(',', start), brace);
            input.choices.push_back({std::string(trimmed(comment.substr(start, end - start))),
                                     static_cast<double>(input.choices.size())});
            input.control = Input::Control::Menu;
            start = end + 1;
        }
        comment.remove_prefix(brace + 1);
    }
    input.help = trimmed(comment);
}

void guessControl(Input& input) {
    const std::string name = lowerCase(input.name);
    const auto mentions = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(
            words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
    };
    const auto fraction = [](double value) { return value >= 0 && value <= 1; };
    const bool fractions =
        std::ranges::all_of(input.defaults, fraction) && std::ranges::all_of(input.high, fraction);
    if (input.defaults.size() > 2 && fractions && mentions({"color", "colour", "tint"})) {
        input.control = Input::Control::Color;
    } else if (input.defaults.size() == 2 &&
               mentions({"center", "centre", "point", "pos", "origin", "mouse"})) {
        input.control = Input::Control::Point;
        // GLSL Sandbox's `mouse` is a fraction, and others' `u_mouse` is in pixels.
        if (input.high.empty() && fractions && (name == "mouse" || !mentions({"mouse"}))) {
            input.low = {0, 0};
            input.high = {1, 1};
        }
    }
}

} // namespace

bool Declaration::has(std::string_view qualifier) const {
    return std::ranges::find(qualifiers, qualifier, &Token::text) != qualifiers.end();
}

std::vector<Declaration> takeDeclarations(Tokens& tokens) {
    return DeclarationReader(tokens).all();
}

std::optional<NumberType> numberType(std::string_view type) {
    using Kind = ShaderValue::Kind;
    static constexpr std::array<std::array<std::string_view, 2>, 4> types{
        {{"float", "vec"}, {"int", "ivec"}, {"uint", "uvec"}, {"bool", "bvec"}}};
    static constexpr std::array kinds{Kind::Float, Kind::Signed, Kind::Unsigned, Kind::Signed};
    for (std::size_t index = 0; index < types.size(); ++index) {
        const auto& [scalar, vector] = types.at(index);
        if (type == scalar ||
            (type.starts_with(vector) && isOneOf(type.substr(vector.size()), {"2", "3", "4"}))) {
            return NumberType{kinds.at(index),
                              type == scalar ? 1 : static_cast<std::size_t>(type.back() - '0'),
                              scalar == "bool"};
        }
    }
    return std::nullopt;
}

bool isValueType(std::string_view word) {
    return numberType(word) || isOneOf(word, {"mat2", "mat3", "mat4"});
}

std::optional<Input> inputOf(const Declaration& uniform) {
    const std::optional<NumberType> type = numberType(uniform.type);
    if (!type || uniform.array) {
        return std::nullopt;
    }
    Input input{.name = std::string(uniform.name.text),
                .kind = type->kind,
                .defaults = std::vector<double>(type->size)};
    if (!uniform.initialiser.empty() && !readInitialiser(uniform, input.defaults)) {
        return std::nullopt;
    }
    readComment(uniform.comment, input);
    if (type->boolean) {
        input.control = Input::Control::Switch;
    } else if (type->kind == ShaderValue::Kind::Float) {
        guessControl(input);
    }
    return input;
}

} // namespace txs::dialects
