#pragma once

#include <cstdlib>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include "gl/plumbing/context.hpp"
#include "gl/plumbing/objects.hpp"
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

inline ts::Gpu::GlFunction lookUp(const char* name) {
    static const auto egl = reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(
        dlsym(dlopen("libEGL.so.1", RTLD_NOW), "eglGetProcAddress"));
    return egl(name);
}

#define EGL(name) reinterpret_cast<decltype(&(name))>(lookUp(#name))

/// CTest runs the suite twice. GLFW, SDL and Qt give a compatibility context unless asked.
inline bool inCompatibilityProfile() {
    return std::getenv("TEXELSCOPE_TEST_COMPATIBILITY_PROFILE") != nullptr;
}

/// A current context of the profile under test.
class CallersContext {
public:
    CallersContext() {
        if (inCompatibilityProfile()) {
            legacy_ = EGL(eglCreateContext)(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
            EGL(eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, legacy_);
        }
        GLint profile = 0;
        glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
        EXPECT_EQ(profile == GL_CONTEXT_COMPATIBILITY_PROFILE_BIT, inCompatibilityProfile());
    }
    ~CallersContext() {
        if (legacy_ != EGL_NO_CONTEXT) {
            EGL(eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
            EGL(eglDestroyContext)(display_, legacy_);
        }
    }
    CallersContext(const CallersContext&) = delete;
    CallersContext& operator=(const CallersContext&) = delete;

private:
    txs::gl::HeadlessContext core_;
    EGLDisplay display_ = EGL(eglGetCurrentDisplay)();
    EGLContext legacy_ = EGL_NO_CONTEXT;
};

/// An application with a context of its own.
class Caller : public testing::Test {
protected:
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

    CallersContext context;
    ts::Gpu gpu = ts::Gpu::inCurrentContext(lookUp, {.timings = true});
};

} // namespace library_test
