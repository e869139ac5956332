#pragma once

#include <cstddef>
#include <utility>

#include <glad/gl.h>

#include "core/geometry.hpp"

namespace txs::gl {

/// Owns one GL name. It dies on a thread whose current context can see the object.
template <void (*Destroy)(GLuint)> class Handle {
public:
    Handle() = default;
    explicit Handle(GLuint name) : name_(name) {}
    ~Handle() {
        if (name_ != 0) {
            Destroy(name_);
        }
    }
    Handle(Handle&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(name_, other.name_);
        return *this;
    }

    [[nodiscard]] GLuint name() const { return name_; }
    /// Gives the object up without deleting it.
    GLuint release() { return std::exchange(name_, 0); }

private:
    GLuint name_ = 0;
};

void destroyTexture(GLuint name);
void destroyBuffer(GLuint name);
void destroyFramebuffer(GLuint name);
void destroyVertexArray(GLuint name);
void destroyQuery(GLuint name);
void destroyProgram(GLuint name);

using Buffer = Handle<destroyBuffer>;
using Framebuffer = Handle<destroyFramebuffer>;
using VertexArray = Handle<destroyVertexArray>;
using Query = Handle<destroyQuery>;
using Program = Handle<destroyProgram>;

/// An immutable 2D texture with nearest filtering.
struct Texture {
    Handle<destroyTexture> handle;
    Size size;
    GLenum internalFormat = 0;
    int levels = 1;

    [[nodiscard]] GLuint name() const { return handle.name(); }
};

// Those that allocate throw OutOfMemory.
Texture createTexture(Size size, GLenum internalFormat, int levels = 1);
/// Level 0 of an immutable texture, read as another format whose texels have the same size.
Texture createView(GLuint texture, Size size, GLenum internalFormat);
Buffer createBuffer(std::size_t bytes, const void* data, GLbitfield flags);

/// A buffer in the CPU's memory that stays mapped, and needs only fences to stay in step.
struct MappedBuffer {
    Buffer handle;
    std::byte* memory = nullptr;

    [[nodiscard]] GLuint name() const { return handle.name(); }
};
/// `access` is GL_MAP_READ_BIT or GL_MAP_WRITE_BIT.
MappedBuffer createMappedBuffer(std::size_t bytes, GLbitfield access);

Framebuffer createFramebuffer();
VertexArray createVertexArray();

/// Marks a point in the command stream.
class Fence {
public:
    /// Also flushes, so that the fence is sure to be reached.
    Fence();
    ~Fence();
    Fence(const Fence&) = delete;
    Fence& operator=(const Fence&) = delete;

    [[nodiscard]] bool reached() const;
    void wait() const;

private:
    GLsync sync_;
};

} // namespace txs::gl
