#include "dialects/stages.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "dialects/translation.hpp"

namespace txs::dialects {

void connectStages(const Tokens& tokens, std::span<const Declaration> declarations,
                   Description& shader) {
    std::string& prelude = shader.code.main.prelude;
    const auto output = std::ranges::find(declarations, "out", &Declaration::storage);
    const auto type = output != declarations.end() ? numberType(output->type) : std::nullopt;
    shader.code.vertex.prelude = shader.code.dialect == Dialect::Isf ? prelude : "";
    if (type) {
        shader.result = {type->kind, static_cast<int>(type->size)};
    } else if (output == declarations.end()) {
        prelude +=
            tokens.count("gl_FragData") > 0 ? "out vec4 txsData[1];\n" : "out vec4 txsColor;\n";
    }
    std::string outputs;
    std::string body;
    if (tokens.count("gl_TexCoord") > 0) {
        prelude += "in vec4 txsTexCoord[1];\n";
        outputs += "out vec4 txsTexCoord[1];\n";
        body += "txsTexCoord[0] = vec4(txsPlace(), 0.0, 1.0); ";
    }
    bool placed = false;
    std::string_view block;
    for (const Declaration& input : declarations) {
        if (input.storage != "in" || !shader.code.vertex.text.empty()) {
            continue;
        }
        const std::string name = nameInProgram(input.name.text);
        const bool place = input.type == "vec2" && !std::exchange(placed, true);
        const bool color = isOneOf(input.type, {"vec3", "vec4"}) &&
                           lowerCase(name).find("col") != std::string::npos;
        if (!place && !color && tokens.count(input.name.text) > 1) {
            throw Mistake{input.name.line,
                          fmt::format("no vertex shader gives {}; only the first vec2 input, "
                                      "and a colour, get a value",
                                      input.name.text)};
        }
        if (!input.block.empty() && std::exchange(block, input.block) != input.block) {
            outputs += fmt::format("out {} {};\n", input.block, input.instance);
        } else if (input.block.empty() && (place || color)) {
            outputs +=
                fmt::format("{}out {} {};\n", input.has("noperspective") ? "noperspective " : "",
                            input.type, name);
        }
        if (place || color) {
            body +=
                fmt::format("{}{}{} = {}({}); ", input.instance, input.instance.empty() ? "" : ".",
                            name, input.type, place ? "txsPlace()" : "1.0");
        }
    }
    if (shader.code.vertex.text.empty()) {
        shader.code.vertex.prelude =
            fmt::format("{}void txsMain() {{ {}{}}}\n", outputs, body,
                        shader.code.dialect == Dialect::Isf ? "isf_vertShaderInit(); " : "");
    }
}

} // namespace txs::dialects
