#include "gl/plumbing/program.hpp"

#include <algorithm>
#include <charconv>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace txs::gl {
namespace {

// Drivers disagree on source string numbers, so our lines are told from a user's by their range.
constexpr int firstOwnLine = 1'000'000;

void destroyShader(GLuint name) {
    glDeleteShader(name);
}

std::string_view shaderText(std::string_view file) {
    static constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "embedded_shaders.inc"
    };
    for (const auto& [name, text] : files) {
        if (name == file) {
            return text;
        }
    }
    throw Error(fmt::format("shaders/{} is not part of this build", file));
}

std::string assemble(const ProgramSource& source, const std::vector<std::string>& files,
                     bool withEnding) {
    std::string text =
        fmt::format("#version 450 core\n#line {}\n{}\n", firstOwnLine, source.defines);
    for (const std::string& file : files) {
        text += quoteShader(file);
    }
    text += withEnding ? source.ending : "";
    if (withEnding && !source.userText.empty()) {
        text += fmt::format("// The user's file\n#line 1\n{}\n", source.userText);
    } else if (!source.userVertex.empty()) {
        text += fmt::format("// The user's file\n{}\n", source.userVertex);
    }
    return text;
}

/// Reads "0:12(5): error: x" (Mesa), "0(12) : error C1: x" (NVIDIA) and "ERROR: 0:12: x" (AMD).
CompileError firstComplaint(std::string_view log) {
    const std::size_t error = std::min(log.find("error"), log.find("ERROR"));
    if (error != std::string_view::npos) {
        log.remove_prefix(log.rfind('\n', error) + 1);
    }
    log = log.substr(0, log.find_first_of("\n\0", 0, 2));
    if (log.starts_with("ERROR: ")) {
        log.remove_prefix(std::string_view("ERROR: ").size());
    }
    int line = 0;
    const std::size_t afterString = log.find_first_not_of("0123456789");
    const std::size_t cause = log.find(": ");
    if (afterString != 0 && cause != std::string_view::npos) {
        std::from_chars(log.data() + afterString + 1, log.data() + log.size(), line);
    }
    if (line > 0 && line < firstOwnLine) {
        return {std::string(log.substr(cause + 2)), line};
    }
    return {std::string(log), 0};
}

/// Of a shader or of a program.
void requireSuccess(GLuint object, GLenum status, PFNGLGETSHADERIVPROC query,
                    PFNGLGETSHADERINFOLOGPROC readLog) {
    GLint succeeded = GL_FALSE;
    query(object, status, &succeeded);
    if (succeeded == GL_FALSE) {
        std::string log(8192, '\0');
        readLog(object, static_cast<GLsizei>(log.size()), nullptr, log.data());
        throw firstComplaint(log);
    }
}

void attachStage(GLuint program, GLenum stage, const std::string& text) {
    const Handle<destroyShader> shader(glCreateShader(stage));
    const char* start = text.c_str();
    glShaderSource(shader.name(), 1, &start, nullptr);
    glCompileShader(shader.name());
    requireSuccess(shader.name(), GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
    glAttachShader(program, shader.name());
}

} // namespace

std::string quoteShader(std::string_view file) {
    return fmt::format("// shaders/{}\n#line {}\n{}\n", file, firstOwnLine + 1, shaderText(file));
}

Program buildProgram(const ProgramSource& source) {
    Program program(glCreateProgram());
    if (source.compute.empty()) {
        attachStage(program.name(), GL_VERTEX_SHADER, assemble(source, source.vertex, false));
        attachStage(program.name(), GL_FRAGMENT_SHADER, assemble(source, source.fragment, true));
    } else {
        attachStage(program.name(), GL_COMPUTE_SHADER, assemble(source, source.compute, true));
    }
    glLinkProgram(program.name());
    requireSuccess(program.name(), GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
    return program;
}

} // namespace txs::gl
