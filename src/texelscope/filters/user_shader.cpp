#include "filters/user_shader.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include <fmt/core.h>

#include "core/error.hpp"
#include "filters/planning.hpp"

// The sliders must be known with no GL context, so declarations are read here, from the text.
// A uniform that this does not understand gets no slider, and keeps the value in the file.

namespace txs::filters {
namespace {

constexpr std::string_view blanks = " \t\r\n";

struct Declaration {
    ShaderUniform uniform;
    bool boolean = false;
    /// What follows `//` on the same line.
    std::string_view comment;
};

void skipBlanks(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
}

bool take(std::string_view& text, std::string_view expected) {
    skipBlanks(text);
    const bool found = text.starts_with(expected);
    text.remove_prefix(found ? expected.size() : 0);
    return found;
}

std::string_view takeWord(std::string_view& text) {
    skipBlanks(text);
    const auto* end = std::find_if(text.begin(), text.end(), [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '_';
    });
    const std::string_view word(text.begin(), end);
    text.remove_prefix(word.size());
    return word;
}

std::optional<double> takeNumber(std::string_view& text) {
    if (take(text, "true")) {
        return 1;
    }
    if (take(text, "false")) {
        return 0;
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

/// The same text, with spaces in place of its comments.
std::string withoutComments(std::string_view source) {
    std::string code(source);
    for (std::size_t at = 0; (at = code.find('/', at)) != std::string::npos; ++at) {
        std::size_t end = at;
        if (code.compare(at, 2, "//") == 0) {
            end = std::min(code.find('\n', at), code.size());
        } else if (code.compare(at, 2, "/*") == 0) {
            end = std::min(code.find("*/", at + 2), code.size() - 2) + 2;
        }
        for (std::size_t index = at; index < end; ++index) {
            code[index] = code[index] == '\n' ? '\n' : ' ';
        }
    }
    return code;
}

std::optional<Declaration> declarationOfType(std::string_view type) {
    using Kind = ShaderUniform::Kind;
    static constexpr std::array<std::array<std::string_view, 2>, 4> types{
        {{"float", "vec"}, {"int", "ivec"}, {"uint", "uvec"}, {"bool", "bvec"}}};
    static constexpr std::array kinds{Kind::Float, Kind::Signed, Kind::Unsigned, Kind::Signed};
    for (std::size_t index = 0; index < types.size(); ++index) {
        for (std::size_t size = 1; size <= 4; ++size) {
            const auto& [scalar, vector] = types.at(index);
            if (size == 1 ? type == scalar : type == fmt::format("{}{}", vector, size)) {
                return Declaration{
                    {{}, kinds.at(index), std::vector<double>(size)}, scalar == "bool", {}};
            }
        }
    }
    return std::nullopt;
}

/// Reads `1.5`, `vec3(1.5)` or `vec3(1, 2, 3)`.
bool takeInitialiser(std::string_view& text, std::string_view type, std::vector<double>& values) {
    const bool constructed = take(text, type) && take(text, "(");
    std::vector<double> given;
    do {
        const std::optional<double> value = takeNumber(text);
        if (!value) {
            return false;
        }
        given.push_back(*value);
    } while (constructed && take(text, ","));
    if (given.size() == 1) {
        given.assign(values.size(), double{given.front()});
    }
    const bool whole = given.size() == values.size() && (!constructed || take(text, ")"));
    values = std::move(given);
    return whole;
}

/// Reads `float a = 1.0, b`, which is what lies between `uniform` and the semicolon.
void readStatement(std::string_view text, std::string_view comment,
                   std::vector<Declaration>& into) {
    std::string_view type = takeWord(text);
    if (type == "lowp" || type == "mediump" || type == "highp") {
        type = takeWord(text);
    }
    while (std::optional<Declaration> declaration = declarationOfType(type)) {
        declaration->uniform.name = takeWord(text);
        declaration->comment = comment;
        const bool understood =
            !take(text, "=") || takeInitialiser(text, type, declaration->uniform.values);
        if (!understood || declaration->uniform.name.empty() ||
            !(take(text, ",") || text.empty())) {
            return;
        }
        into.push_back(std::move(*declaration));
    }
}

std::vector<Declaration> readDeclarations(std::string_view source) {
    const std::string code = withoutComments(source);
    std::vector<Declaration> declarations;
    for (std::string_view rest = code; !rest.empty();) {
        const std::string_view word = takeWord(rest);
        if (word.empty() && !rest.empty()) {
            rest.remove_prefix(1);
        } else if (const std::size_t end = word == "uniform" ? rest.find(';') : std::string::npos;
                   end != std::string::npos) {
            std::string_view line = source.substr(code.size() - rest.size() + end);
            line = line.substr(0, line.find_first_of("\r\n"));
            const std::size_t slashes = line.find("//");
            readStatement(rest.substr(0, end),
                          slashes == std::string::npos ? "" : line.substr(slashes + 2),
                          declarations);
            rest.remove_prefix(end);
        }
    }
    return declarations;
}

std::string parameterName(const ShaderUniform& uniform, std::size_t component) {
    return uniform.values.size() == 1 ? uniform.name
                                      : fmt::format("{}.{}", uniform.name, "xyzw"[component]);
}

Parameter parameterOf(const Declaration& declaration, std::size_t component) {
    const ShaderUniform& uniform = declaration.uniform;
    const double value = uniform.values[component];
    const bool whole = uniform.kind != ShaderUniform::Kind::Float;
    const double most = whole ? double{std::numeric_limits<std::int32_t>::max()}
                              : double{std::numeric_limits<float>::max()};
    Parameter parameter{.name = parameterName(uniform, component),
                        .defaultValue = value,
                        .min = uniform.kind == ShaderUniform::Kind::Unsigned ? 0 : -most,
                        .max = uniform.kind == ShaderUniform::Kind::Unsigned ? 2 * most + 1 : most,
                        .sliderMin = std::min(0.0, 2 * value),
                        .sliderMax = std::max(whole ? 10.0 : 1.0, 2 * value),
                        .whole = whole};
    std::string_view help = declaration.comment;
    std::string_view afterRange = help;
    const std::optional<double> low = takeNumber(afterRange);
    const std::optional<double> high =
        take(afterRange, "..") ? takeNumber(afterRange) : std::nullopt;
    if (low && high && *low < *high) {
        parameter.sliderMin = *low;
        parameter.sliderMax = *high;
        help = afterRange;
    }
    skipBlanks(help);
    parameter.help = help;
    if (declaration.boolean) {
        parameter.min = parameter.sliderMin = 0;
        parameter.max = parameter.sliderMax = 1;
    }
    return parameter;
}

/// Takes out the lines that are ours to read or to write, and keeps the line numbers.
void readDirectives(const FilterStep& step, ShaderPass& pass, int& reach) {
    const std::string code = withoutComments(step.source);
    std::size_t number = 1;
    for (std::size_t start = 0; start < code.size(); ++number) {
        const std::size_t end = std::min(code.find('\n', start), code.size());
        std::string_view line = std::string_view(code).substr(start, end - start);
        const std::string_view whole = line;
        const std::string_view directive = take(line, "#") ? takeWord(line) : "";
        if (directive == "extension") {
            pass.defines += fmt::format("{}\n", whole);
        } else if (directive == "pragma" && takeWord(line) == "reach") {
            const std::optional<double> pixels = takeNumber(line);
            if (!pixels || *pixels < 0 || *pixels > 4096) {
                throw ShaderError(step.file, number,
                                  "`#pragma reach` needs a number of pixels, from 0 to 4096");
            }
            reach = static_cast<int>(std::ceil(*pixels));
        } else if (directive != "version") {
            pass.userText += whole;
        }
        pass.userText += '\n';
        start = end + 1;
    }
}

void planShader(Planning& planning) {
    const FilterStep& step = planning.step();
    const ImageFormat input = planning.input();
    if (step.source.find("shade") == std::string::npos) {
        throw ShaderError(step.file, 0, "the shader must define `vec4 shade(ivec2 p)`");
    }
    ShaderPass pass{.file = "filter/user.glsl", .userFile = step.file};
    int reach = std::max(input.width, input.height);
    readDirectives(step, pass, reach);
    for (Declaration& declaration : readDeclarations(step.source)) {
        ShaderUniform& uniform = declaration.uniform;
        for (std::size_t component = 0; component < uniform.values.size(); ++component) {
            if (const auto set = step.values.find(parameterName(uniform, component));
                set != step.values.end()) {
                uniform.values[component] = set->second;
            }
        }
        pass.uniforms.push_back(std::move(uniform));
    }
    planning.add(FilterPlan{.output = input, .reach = reach, .passes = {std::move(pass)}});
}

} // namespace

Definition shaderFilter() {
    return {.name = "shader",
            .summary = "Runs your own GLSL, whose uniforms are the other parameters (GL only)",
            .group = Group::Own,
            .words = "glsl custom shadertoy isf compute",
            .parameters = {{.name = "file", .help = "its source", .kind = Parameter::Kind::File}},
            .example = "file=PATH",
            .plan = planShader};
}

std::vector<Parameter> shaderParameters(std::string_view source) {
    std::vector<Parameter> parameters;
    for (const Declaration& declaration : readDeclarations(source)) {
        for (std::size_t component = 0; component < declaration.uniform.values.size();
             ++component) {
            parameters.push_back(parameterOf(declaration, component));
        }
    }
    return parameters;
}

} // namespace txs::filters
