#include "dialects/translation.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "dialects/declarations.hpp"

namespace txs::dialects {
namespace {

/// No shader of 4.50 may use them at all.
bool isReserved(std::string_view word) {
    return isOneOf(word, {"filter",   "input",     "output", "active",   "common", "partition",
                          "resource", "superp",    "half",   "fixed",    "long",   "short",
                          "this",     "class",     "union",  "template", "public", "static",
                          "external", "interface", "cast",   "using"});
}

/// As a qualifier, a word follows each.
bool isNewQualifier(std::string_view word) {
    return isOneOf(word, {"sample", "patch", "buffer", "shared", "smooth", "flat", "precise",
                          "noperspective", "centroid", "coherent", "restrict", "readonly",
                          "writeonly", "volatile", "subroutine"});
}

/// The function of 4.50 that a word stands for, if it reads a texture.
std::string_view textureFunction(std::string_view word) {
    static const std::map<std::string_view, std::string_view> older{
        {"texture2D", "texture"},          {"texture2DLod", "textureLod"},
        {"texture2DLodEXT", "textureLod"}, {"texture2DGradEXT", "textureGrad"},
        {"texture2DProj", "textureProj"},  {"texelFetch2D", "texelFetch"}};
    if (const auto found = older.find(word); found != older.end()) {
        return found->second;
    }
    return isOneOf(word, {"texture", "textureLod", "textureGrad", "textureProj", "textureOffset",
                          "textureLodOffset", "texelFetch", "texelFetchOffset", "textureGather",
                          "textureGatherOffset"})
               ? word
               : "";
}

bool isDeclarationAt(const Tokens& tokens, std::size_t index) {
    const std::string_view before = tokens.at(index - 1).text;
    return isValueType(before) || isOneOf(before, {"void", "sampler2D", "image2D"});
}

} // namespace

std::string nameInProgram(std::string_view name) {
    const bool taken = isReserved(name) || isNewQualifier(name) || !textureFunction(name).empty();
    return fmt::format("{}{}", taken ? renamedPrefix : "", name);
}

bool declares(const Tokens& tokens, std::string_view name) {
    for (std::size_t index = 0; tokens.count(name) > 0 && index < tokens.code().size(); ++index) {
        if (tokens.at(index) == name && isDeclarationAt(tokens, index)) {
            return true;
        }
    }
    return std::ranges::any_of(tokens.directives(), [&](const Directive& directive) {
        return directive.live && directive.name == "define" && leadingWord(directive.rest) == name;
    });
}

void modernise(Tokens& tokens, bool vertex, bool upright) {
    std::map<std::string_view, std::string_view> plain{
        {"varying", vertex ? "out" : "in"},
        {"attribute", "in"},
        {"samplerExternalOES", "sampler2D"},
        {"gl_FragColor", "txsColor"},
        {"gl_FragData", "txsData"},
        {"gl_TexCoord", "txsTexCoord"},
        {"gl_Color", "vec4(1.0)"},
        {"gl_WorkGroupID", "txsWorkGroupID"},
        {"gl_NumWorkGroups", "txsNumWorkGroups"},
        {"gl_GlobalInvocationID", "txsGlobalInvocationID"}};
    if (upright) {
        plain.insert(
            {{"dFdy", "txsDFdy"}, {"dFdyFine", "txsDFdyFine"}, {"dFdyCoarse", "txsDFdyCoarse"}});
    }
    if (upright && tokens.count("origin_upper_left") == 0) {
        plain["gl_FragCoord"] = "txsFragCoord";
    }
    if (vertex) {
        plain.insert({{"main", "txsMain"}, {"ftransform", "txsCorner"}});
    }
    for (const Directive& directive : tokens.directives()) {
        if (directive.name == "version") {
            plain["__VERSION__"] = leadingWord(directive.rest);
        }
    }
    // The author's own stand-ins, such as `vec4 texture2D(sampler2D s, vec2 p)`.
    std::set<std::string_view> standIns;
    for (std::size_t index = 0; index < tokens.code().size(); ++index) {
        if (tokens.at(index + 2) == "sampler2D" && isDeclarationAt(tokens, index)) {
            standIns.insert(tokens.at(index).text);
        }
    }
    const std::span<const Token> all = tokens.all();
    for (std::size_t index = 0; index < all.size(); ++index) {
        const std::string_view word = all[index].text;
        if (!all[index].isWord()) {
            continue;
        }
        const Token next = index + 1 < all.size() ? all[index + 1] : Token{};
        const bool endsMacro = next.line != all[index].line && (next.isWord() || next == "");
        const std::string_view function = textureFunction(word);
        if (const auto found = plain.find(word); found != plain.end()) {
            tokens.replace(word, std::string(found->second));
        } else if (!function.empty() && !standIns.contains(word) &&
                   (next == "(" || next.isWord() || endsMacro)) {
            tokens.replace(word, fmt::format("{}{}", upright ? "txsUp_" : "", function));
        } else if (!function.empty() || isReserved(word) ||
                   (isNewQualifier(word) && !next.isWord())) {
            tokens.replace(word, nameInProgram(word));
        }
    }
}

void zeroVariables(Tokens& tokens) {
    const std::span<const Token> code = tokens.code();
    for (std::size_t index = 0; index < code.size(); ++index) {
        const Token& before = tokens.at(index - 1);
        if (code[index] == "{" && before.isWord() && !isOneOf(before.text, {"else", "do"})) {
            // The members of a struct or a block take no initialiser.
            index = tokens.closing(index);
            continue;
        }
        const bool starts = isOneOf(before.text, {"", ";", "{", "}"}) ||
                            (before == "(" && tokens.at(index - 2) == "for");
        if (!starts || !isValueType(code[index].text) || tokens.at(index + 2) == "(") {
            continue;
        }
        const std::string_view type = code[index].text;
        while (++index < code.size() && !isOneOf(code[index].text, {";", ")", "}"})) {
            if (code[index].isWord() && isOneOf(code[index - 1].text, {type, ","}) &&
                isOneOf(tokens.at(index + 1).text, {",", ";"})) {
                tokens.insertAfter(code[index], fmt::format(" = {}(0)", type));
            }
            index = isOneOf(code[index].text, {"(", "[", "{"}) ? tokens.closing(index) : index;
        }
    }
}

bool readsMipmaps(const Tokens& tokens) {
    // Macros may hide the call, so these are all the tokens.
    const std::span<const Token> all = tokens.all();
    // For each open bracket: whether it is of such a call, and its commas so far.
    std::vector<std::pair<bool, int>> open;
    for (std::size_t index = 1; index + 2 < all.size(); ++index) {
        if (all[index] == "(") {
            open.emplace_back(isOneOf(textureFunction(all[index - 1].text),
                                      {"texture", "textureLod", "textureGrad", "textureLodOffset"}),
                              0);
        } else if (all[index] == ")" && !open.empty()) {
            open.pop_back();
        } else if (all[index] == "," && !open.empty() && open.back().first &&
                   ++open.back().second == 2) {
            const bool zero =
                all[index + 1].text.find_first_not_of("0.f") == std::string_view::npos &&
                isOneOf(all[index + 2].text, {")", ","});
            if (!zero && all[index + 1] != "-") {
                return true;
            }
        }
    }
    return false;
}

} // namespace txs::dialects
