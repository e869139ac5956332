#include "core/user_shader.hpp"

#include <filesystem>

namespace txs {

ShaderError ShaderCode::errorAt(const std::string& shader, std::size_t line,
                                const std::string& cause) const {
    ShaderLines from;
    for (const ShaderLines& mark : lines) {
        from = mark.line <= line ? mark : from;
    }
    return {from.file.empty() ? shader
                              : (std::filesystem::path(shader).parent_path() / from.file).string(),
            line == 0 ? 0 : from.fileLine + (line - from.line), cause};
}

} // namespace txs
