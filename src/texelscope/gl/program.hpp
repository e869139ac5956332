#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gl/objects.hpp"

namespace txs::gl {

/// The embedded text of a file under shaders/, such as "view/image.frag".
std::string_view shaderText(std::string_view file);

/// The pieces of each stage. Shader files hold no `#version` line and no includes: a stage is
/// `#version 450 core`, then `defines`, then its files in order.
struct ProgramSource {
    std::string defines{};
    std::vector<std::string> vertex{};
    std::vector<std::string> fragment{};
    std::vector<std::string> compute{};
    auto operator<=>(const ProgramSource&) const = default;
};

/// Throws Error with the compiler's log.
Program buildProgram(const ProgramSource& source);

} // namespace txs::gl
