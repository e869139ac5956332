#pragma once

#include <cstddef>
#include <utility>

#include <glad/gl.h>

#include "core/geometry.hpp"

namespace txs::gl {

/// Of the current context's driver.
bool isZink();

/// For its lifetime, this thread drops GL objects without deleting them. That is for when their
/// context is not current, and their names would be another's.
class Abandoning {
public:
    Abandoning() { ++depth; }
    ~Abandoning() { --depth; }
    Abandoning(const Abandoning&) = delete;
    Abandoning& operator=(const Abandoning&) = delete;

    static bool now() { return depth > 0; }

private:
    static inline thread_local int depth = 0;
};

/// Owns one GL name. It dies on a thread whose current context can see the object.
template <void (*Destroy)(GLuint)> class Handle {
public:
    Handle() = default;
    explicit Handle(GLuint name) : name_(name) {}
    ~Handle() {
        if (name_ != 0 && !Abandoning::now()) {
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

/// A texture, whoever owns it.
struct TextureName {
    GLuint name = 0;
    /// The texture that holds its texels, which is another if it is a view.
    GLuint storage = 0;
    GLenum internalFormat = 0;
};

/// An immutable 2D texture with nearest filtering.
struct Texture {
    Handle<destroyTexture> handle;
    Size size;
    GLenum internalFormat = 0;
    /// If it is a view, the texture that holds its texels.
    GLuint viewOf = 0;

    [[nodiscard]] GLuint name() const { return handle.name(); }
    operator TextureName() const { return {name(), viewOf != 0 ? viewOf : name(), internalFormat}; }
};

// Those that allocate throw OutOfMemory.
Texture createTexture(Size size, GLenum internalFormat, int levels = 1);
/// The first levels of an immutable texture, read as another format whose texels have the same
/// size.
Texture createView(TextureName texture, Size size, GLenum internalFormat, int levels = 1);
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

/// Marks a point in the command stream. Only its own context may ask after it.
class Fence {
public:
    /// Also flushes, so that the fence is sure to be reached.
    Fence();
    ~Fence();
    Fence(const Fence&) = delete;
    Fence& operator=(const Fence&) = delete;

    [[nodiscard]] bool reached() const;
    /// Throws DeviceLost if the GPU was reset on the way.
    void wait() const;

private:
    void confirm() const;

    GLsync sync_;
    /// It may yet report too soon.
    mutable bool doubted_;
};

} // namespace txs::gl
