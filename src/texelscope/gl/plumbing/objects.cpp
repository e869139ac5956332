#include "gl/plumbing/objects.hpp"

#include <cstdint>
#include <string_view>

#include <fmt/core.h>

#include "gl/plumbing/errors.hpp"

namespace txs::gl {

bool isZink() {
    const auto* renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    return renderer != nullptr && std::string_view(renderer).starts_with("zink");
}

void destroyTexture(GLuint name) {
    glDeleteTextures(1, &name);
}
void destroyBuffer(GLuint name) {
    glDeleteBuffers(1, &name);
}
void destroyFramebuffer(GLuint name) {
    glDeleteFramebuffers(1, &name);
}
void destroyVertexArray(GLuint name) {
    glDeleteVertexArrays(1, &name);
}
void destroyQuery(GLuint name) {
    glDeleteQueries(1, &name);
}
void destroyProgram(GLuint name) {
    glDeleteProgram(name);
}

Texture createTexture(Size size, GLenum internalFormat, int levels) {
    GLuint name = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &name);
    Texture texture{Handle<destroyTexture>(name), size, internalFormat};
    glTextureStorage2D(name, levels, internalFormat, size.width, size.height);
    checkErrors(fmt::format("making a {}x{} texture", size.width, size.height));
    glTextureParameteri(name, GL_TEXTURE_MIN_FILTER,
                        levels > 1 ? GL_NEAREST_MIPMAP_NEAREST : GL_NEAREST);
    glTextureParameteri(name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTextureParameteri(name, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(name, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

Texture createView(TextureName texture, Size size, GLenum internalFormat, int levels) {
    // A view needs a name that has no target yet, which glCreateTextures cannot give.
    GLuint name = 0;
    glGenTextures(1, &name);
    glTextureView(name, GL_TEXTURE_2D, texture.name, internalFormat, 0, static_cast<GLuint>(levels),
                  0, 1);
    glTextureParameteri(name, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTextureParameteri(name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return {Handle<destroyTexture>(name), size, internalFormat, texture.storage};
}

Buffer createBuffer(std::size_t bytes, const void* data, GLbitfield flags) {
    // nv-lazy-allocation
    if (constexpr std::size_t most = std::size_t{1} << 31U; bytes > most) {
        throw OutOfMemory(fmt::format(
            "a buffer of {} bytes is past the GPU's limit of {}; split the job", bytes, most));
    }
    GLuint name = 0;
    glCreateBuffers(1, &name);
    Buffer buffer(name);
    glNamedBufferStorage(name, static_cast<GLsizeiptr>(bytes), data, flags);
    checkErrors(fmt::format("making a buffer of {} bytes", bytes));
    return buffer;
}

MappedBuffer createMappedBuffer(std::size_t bytes, GLbitfield access) {
    access |= GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    MappedBuffer buffer{createBuffer(bytes, nullptr, access | GL_CLIENT_STORAGE_BIT)};
    buffer.memory = static_cast<std::byte*>(
        glMapNamedBufferRange(buffer.name(), 0, static_cast<GLsizeiptr>(bytes), access));
    checkErrors("mapping a buffer");
    return buffer;
}

Framebuffer createFramebuffer() {
    GLuint name = 0;
    glCreateFramebuffers(1, &name);
    return Framebuffer(name);
}

VertexArray createVertexArray() {
    GLuint name = 0;
    glCreateVertexArrays(1, &name);
    return VertexArray(name);
}

Fence::Fence() : sync_(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)), doubted_(isZink()) {
    glFlush();
}

Fence::~Fence() {
    if (!Abandoning::now()) {
        glDeleteSync(sync_);
    }
}

// zink-early-fence
void Fence::confirm() const {
    if (std::exchange(doubted_, false)) {
        glFinish();
    }
}

bool Fence::reached() const {
    if (glClientWaitSync(sync_, 0, 0) == GL_TIMEOUT_EXPIRED) {
        return false;
    }
    confirm();
    return true;
}

void Fence::wait() const {
    constexpr std::uint64_t second = 1'000'000'000;
    GLenum status = GL_TIMEOUT_EXPIRED;
    while (status == GL_TIMEOUT_EXPIRED) {
        status = glClientWaitSync(sync_, 0, second);
    }
    confirm();
    checkForReset();
    if (status == GL_WAIT_FAILED) {
        throw DeviceLost("the GPU stopped answering; try again");
    }
}

} // namespace txs::gl
