#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// The pieces of each stage. Shader files hold no `#version` line and no includes: a stage is
/// `#version 450 core`, then `defines`, then its files in order.
struct ProgramSource {
    std::string defines{};
    std::vector<std::string> vertex{};
    std::vector<std::string> fragment{};
    std::vector<std::string> compute{};
    /// More of our own GLSL, and then a user's. They end the fragment or compute stage.
    std::string ending{};
    std::string userText{};
    /// It ends the vertex stage, and numbers its own lines.
    std::string userVertex{};
    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const ProgramSource&) const = default;
};

/// The compiler's first complaint.
class CompileError : public Error {
public:
    CompileError(const std::string& cause, int line) : Error(cause), userLine(line) {}
    /// The line of `userText` at fault, or 0.
    int userLine;
};

/// A file under shaders/, as it stands in a program.
std::string quoteShader(std::string_view file);

/// Throws CompileError.
Program buildProgram(const ProgramSource& source);

} // namespace txs::gl
