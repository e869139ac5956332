#pragma once

#include <memory>
#include <utility>

#include <texelscope/cpu.hpp>
#include <texelscope/device.hpp>

// A Gpu, and each Image, Mask and Pending that it returns, is used on the thread where its context
// is current. Under any other context a call throws Error. They may be destroyed in any order,
// under any context: what cannot be deleted then goes with its own context. Copies share the
// original, and so count as one object.

namespace texelscope {

struct GpuOptions {
    /// Keep the time of each stage for `takeTimings`. Transfers then wait for the GPU, and so
    /// does every pass on a driver whose timer queries are false.
    bool timings = false;
    Fallback fallback{};
    /// Told of pixels that a compute shader never wrote. To see them, the first frame of each
    /// shader and size is read back, which waits. With none, they are left at 0 unseen.
    Notify notice{};
};

/// Works on textures in an OpenGL 4.5 context, core or compatibility, and none of their pixels
/// crosses to the CPU. Calls queue their work and return, and later GL commands see the results.
///
/// Each call leaves the context's state as it found it, and is right whatever that is, except:
/// - It clears GL's error flags.
/// - Its draws count in active queries, and conditional rendering must be off.
/// - It calls glUseProgram, which resets subroutine uniforms and frees a program that was deleted
///   while in use.
///
/// A shader's frame number is the view's `firstFrame`, and its time a 60th of that. Its persistent
/// buffers carry on from the last call if that was on the frame before, so give each stream of
/// frames a Gpu of its own.
///
/// Running out of GPU memory throws Error.
class TEXELSCOPE_API Gpu : public Device {
public:
    using GlFunction = void (*)();

    /// In the context that is current on this thread. `lookUp` is glfwGetProcAddress,
    /// eglGetProcAddress or the like. The library keeps its own GL function pointers.
    /// Throws Error if there is no context, or it is older than 4.5.
    static Gpu inCurrentContext(GlFunction (*lookUp)(const char*), const GpuOptions& options = {});

    /// In an EGL context of its own that needs no display, on a hardware GPU if there is one. Each
    /// call makes that context current on this thread, and leaves it so.
    /// Throws Error, saying what to install, if there is no driver.
    static Gpu headless(const GpuOptions& options = {});

    /// A GL_R8 texture of the whole frame: 255 inside any region, and 0 elsewhere.
    Image maskTexture(const Mask& mask, RowOrder rows = RowOrder::TopFirst);

private:
    explicit Gpu(std::shared_ptr<State> state) : Device(std::move(state)) {}
};

} // namespace texelscope
