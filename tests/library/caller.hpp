#pragma once

#include <dlfcn.h>

#include "gl/context.hpp"
#include "gl/objects.hpp"
#include "scene.hpp"

namespace library_test {

/// How a caller might keep a picture on the GPU.
struct TextureKind {
    const char* name;
    GLenum internalFormat;
    GLenum layout;
    GLenum component;
    /// Of the cv::Mat that is sent to it, and of the samples that the library sees.
    int sentType;
    int seenType;
    ts::Channels channels;
};

inline const TextureKind rgba8{"rgba8", GL_RGBA8, GL_RGBA,           GL_UNSIGNED_BYTE,
                               CV_8UC4, CV_8UC4,  ts::Channels::Bgra};

/// An application with a context of its own.
class Caller : public testing::Test {
protected:
    static ts::Gpu::GlFunction lookUp(const char* name) {
        using LookUp = ts::Gpu::GlFunction (*)(const char*);
        static const auto egl =
            reinterpret_cast<LookUp>(dlsym(dlopen("libEGL.so.1", RTLD_NOW), "eglGetProcAddress"));
        return egl(name);
    }

    static GLuint makeTexture(const TextureKind& kind, const cv::Mat& pixels, bool immutable) {
        GLuint name = 0;
        glGenTextures(1, &name);
        glBindTexture(GL_TEXTURE_2D, name);
        glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        if (immutable) {
            glTexStorage2D(GL_TEXTURE_2D, 1, kind.internalFormat, width, height);
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, kind.layout, kind.component,
                            pixels.data);
        } else {
            // Its default filter wants mipmaps, so a plain fetch from it would read zeros.
            glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(kind.internalFormat), width, height,
                         0, kind.layout, kind.component, pixels.data);
        }
        return name;
    }

    static cv::Mat readTexture(const TextureKind& kind, GLuint name) {
        cv::Mat pixels(height, width, kind.sentType);
        glPixelStorei(GL_PACK_ALIGNMENT, 1);
        glGetTextureImage(name, 0, kind.layout, kind.component,
                          static_cast<GLsizei>(pixels.total() * pixels.elemSize()), pixels.data);
        pixels.convertTo(pixels, kind.seenType);
        return pixels;
    }

    txs::gl::HeadlessContext context;
    ts::Gpu gpu = ts::Gpu::inCurrentContext(lookUp, {.timings = true});
};

} // namespace library_test
