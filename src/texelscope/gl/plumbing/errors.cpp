#include "gl/plumbing/errors.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/core.h>
#include <glad/gl.h>

namespace txs::gl {
namespace {

thread_local std::string driverMessage;

void GLAD_API_PTR keepMessage(GLenum /*source*/, GLenum type, GLuint /*id*/, GLenum /*severity*/,
                              GLsizei /*length*/, const GLchar* message, const void* /*user*/) {
    if (type == GL_DEBUG_TYPE_ERROR) {
        driverMessage = message;
        std::replace(driverMessage.begin(), driverMessage.end(), '\n', ' ');
    }
}

[[noreturn]] void throwReset() {
    throw DeviceLost("the GPU was reset, so its results are lost; it may have hung on a long "
                     "shader: try again");
}

} // namespace

void checkForReset() {
    // A reset that is over shows only as an error.
    if (glGetGraphicsResetStatus() != GL_NO_ERROR) {
        throwReset();
    }
    checkErrors("waiting for the GPU");
}

void discardErrors() {
    // Bounded, since a lost context reports its loss for ever.
    for (int flag = 0; flag < 16 && glGetError() != GL_NO_ERROR; ++flag) {
    }
    driverMessage.clear();
}

void checkErrors(std::string_view doing) {
    const GLenum error = glGetError();
    if (error == GL_NO_ERROR) {
        return;
    }
    const std::string message = std::exchange(driverMessage, {});
    discardErrors();
    if (error == GL_CONTEXT_LOST) {
        throwReset();
    }
    if (error == GL_OUT_OF_MEMORY) {
        throw OutOfMemory(
            fmt::format("the GPU ran out of memory {}; close other programs that use it", doing));
    }
    throw Error(fmt::format("OpenGL error 0x{:04X} {}{}{}", error, doing,
                            message.empty() ? "" : ": ", message));
}

void enableDebugOutput() {
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(keepMessage, nullptr);
}

} // namespace txs::gl
