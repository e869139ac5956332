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
    /// A user's GLSL, placed last in the fragment or compute stage.
    std::string userText{};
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

/// Throws CompileError.
Program buildProgram(const ProgramSource& source);

} // namespace txs::gl
