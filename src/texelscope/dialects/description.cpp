#include "dialects/description.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <mutex>

#include <fmt/core.h>

#include "core/parse_number.hpp"
#include "dialects/files.hpp"
#include "dialects/group_size.hpp"
#include "dialects/interface.hpp"
#include "dialects/isf_header.hpp"
#include "dialects/tokens.hpp"
#include "dialects/translation.hpp"

namespace txs::dialects {
namespace {

/// The index of the function's name where it is defined, or else 0.
std::size_t definitionOf(const Tokens& tokens, std::string_view type, std::string_view name) {
    for (std::size_t index = 1; index < tokens.code().size(); ++index) {
        if (tokens.at(index) == name && tokens.at(index - 1) == type &&
            tokens.at(index + 1) == "(" && tokens.at(tokens.closing(index + 1) + 1) == "{") {
            return index;
        }
    }
    return 0;
}

Dialect dialectOf(const Tokens& tokens) {
    if (tokens.hasAny({"local_size_x", "local_size_y", "local_size_z"})) {
        return Dialect::Compute;
    }
    if (definitionOf(tokens, "void", "main") > 0) {
        return Dialect::Fragment;
    }
    // A Shadertoy shader may have a helper of that name.
    const std::size_t shade = definitionOf(tokens, "vec4", "shade");
    const bool ours = shade > 0 && tokens.at(shade + 2) == "ivec2" && tokens.at(shade + 4) == ")";
    if (tokens.count("mainImage") > 0 && !ours) {
        return Dialect::Shadertoy;
    }
    if (tokens.count("shade") > 0) {
        return Dialect::Own;
    }
    throw Mistake{0, "the shader must define `vec4 shade(ivec2 p)`, `mainImage` or `main`"};
}

/// Where each line of a gathered text comes from. A mark in a dead branch counts too.
void readLineMarks(const Tokens& tokens, std::vector<ShaderLines>& lines) {
    for (const Directive& directive : tokens.directives()) {
        const std::size_t quote = directive.rest.find('"');
        if (directive.name == "line" && quote != std::string_view::npos) {
            ShaderLines& mark = lines.emplace_back();
            mark.line = directive.line + 1;
            mark.file = directive.rest.substr(quote + 1, directive.rest.size() - quote - 2);
            std::from_chars(directive.rest.data(), directive.rest.data() + quote, mark.fileLine);
        }
    }
}

/// Takes out the directives that are ours to read or to write.
void takeDirectives(Tokens& tokens, Description& shader) {
    for (const Directive& directive : tokens.directives()) {
        const std::string_view word = leadingWord(directive.rest);
        const std::string_view rest = trimmed(directive.rest.substr(word.size()));
        const std::string_view pragma = directive.name == "pragma" ? word : "";
        if (!isOneOf(directive.name, {"version", "line", "extension"}) &&
            !isOneOf(pragma, {"reach", faultMark, vertexMark})) {
            continue;
        }
        tokens.replace(directive.whole, "");
        if (!directive.live) {
            continue;
        }
        // What ES needs an extension for, 4.50 has.
        if (directive.name == "extension" && !word.starts_with("GL_OES_") &&
            !word.starts_with("GL_GOOGLE_") &&
            !isOneOf(word, {"GL_EXT_shader_texture_lod", "GL_EXT_draw_buffers",
                            "GL_ARB_shading_language_include"})) {
            shader.code.directives += fmt::format("{}\n", directive.whole);
        } else if (pragma == faultMark) {
            throw Mistake{directive.line, std::string(rest)};
        } else if (pragma == "reach") {
            const std::optional<double> pixels = parseNumber(rest);
            if (!pixels || !(*pixels >= 0 && *pixels <= 4096)) {
                throw Mistake{directive.line,
                              "`#pragma reach` needs a number of pixels, from 0 to 4096"};
            }
            shader.reach = static_cast<int>(std::ceil(*pixels));
        }
    }
}

/// Our call of the author's function. A complaint about it names the author's last line.
std::string endingAfter(const Tokens& tokens, std::string_view text) {
    return fmt::format("#line {}\n{}\n", tokens.code().empty() ? 1 : tokens.code().back().line,
                       text);
}

void readVertexShader(std::string_view text, Description& shader) {
    Tokens tokens(text);
    readLineMarks(tokens, shader.code.lines);
    takeDirectives(tokens, shader);
    modernise(tokens, true, true);
    shader.code.vertex.text = tokens.changed();
    shader.code.leavesPixels = true;
}

void readShader(const std::string& source, Description& shader) {
    if (source.size() > 2 * mostShaderBytes) {
        throw Mistake{0, "it is past the limit of 4 MiB for a shader"};
    }
    const std::string whole = withPlainLineEnds(source);
    const std::size_t mark = whole.find(fmt::format("\n#pragma {}\n", vertexMark));
    const std::string_view text =
        std::string_view(whole).substr(0, std::min(mark, whole.size() - 1) + 1);
    ShaderCode& code = shader.code;
    Tokens tokens(text);
    readLineMarks(tokens, code.lines);
    takeDirectives(tokens, shader);
    code.dialect = isfHeaderOf(text).empty() ? dialectOf(tokens) : Dialect::Isf;
    if (code.dialect == Dialect::Isf) {
        readIsfHeader(text, shader);
        if (mark != std::string::npos) {
            // Blank lines keep the numbers of the gathered text.
            const auto before = static_cast<std::size_t>(std::ranges::count(text, '\n'));
            readVertexShader(std::string(before, '\n') + whole.substr(text.size()), shader);
        }
    }
    if (code.dialect != Dialect::Own) {
        code.stage = code.dialect == Dialect::Compute ? Stage::Compute : Stage::Fragment;
        shader.reach.reset();
    }
    readInterface(tokens, shader);
    shader.callsPixel =
        code.dialect == Dialect::Own && tokens.hasAny({"pixel", "pixelAt", "inputPixel"});
    if (code.dialect == Dialect::Compute) {
        freeGroupSize(tokens, code);
    }
    code.leavesPixels |= code.dialect == Dialect::Compute || tokens.count("discard") > 0;
    if (code.dialect != Dialect::Own && code.dialect != Dialect::Shadertoy &&
        shader.result.channels == 4) {
        shader.inputs.push_back({.name = alphaInput,
                                 .help = "keeps the shader's alpha where the frame has none",
                                 .control = Input::Control::Switch,
                                 .kind = ShaderValue::Kind::Signed});
    }
    std::string ending;
    if (code.dialect == Dialect::Shadertoy) {
        // So that `color += ...` starts from zero. A prototype must match.
        for (std::size_t index = 0; index < tokens.code().size(); ++index) {
            if (tokens.at(index) == "mainImage" && tokens.at(index + 2) == "out") {
                tokens.replace(tokens.at(index + 2).text, "inout");
            }
        }
        ending =
            endingAfter(tokens, "void main() { vec4 txsC = vec4(0.0); vec2 txsP = txsFragCoord.xy; "
                                "mainImage(txsC, txsP); txsColor = txsWithAlpha(txsC); }");
    }
    modernise(tokens, false, shader.upright());
    if (shader.upright()) {
        zeroVariables(tokens);
    }
    code.main.text = tokens.changed() + ending;
}

} // namespace

std::string Input::key(std::size_t component) const {
    return defaults.size() == 1 ? name : fmt::format("{}.{}", name, "xyzw"[component]);
}

bool Description::upright() const {
    return code.dialect != Dialect::Own && code.dialect != Dialect::Compute;
}

bool Description::remembers() const {
    return std::ranges::any_of(
        passes, [](const PassEntry& pass) { return pass.persistent && !pass.target.empty(); });
}

const Input* Description::time() const {
    const auto found = std::ranges::find(inputs, Input::Control::Time, &Input::control);
    return found != inputs.end() ? &*found : nullptr;
}

std::shared_ptr<const Description> describe(const std::string& source) {
    constexpr std::size_t mostKept = 16;
    static std::mutex mutex;
    static std::deque<std::pair<std::string, std::shared_ptr<const Description>>> kept;
    const std::lock_guard lock(mutex);
    for (const auto& [text, known] : kept) {
        if (text == source) {
            return known;
        }
    }
    const auto shader = std::make_shared<Description>();
    try {
        readShader(source, *shader);
    } catch (const Mistake& mistake) {
        shader->fault = {mistake.line, mistake.cause};
    }
    kept.emplace_front(source, shader);
    kept.resize(std::min(kept.size(), mostKept));
    return shader;
}

} // namespace txs::dialects
