#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <texelscope/types.hpp>

// A Gpu, and each OwnedTexture, GpuMask and Pending that it returns, is used on the thread where
// its context is current. Under any other context a call throws Error. They may be destroyed in any
// order, under any context: what cannot be deleted then goes with its own context. Copies share the
// original, and so count as one object.

namespace texelscope {

/// Level 0 of a GL_TEXTURE_2D. It owns nothing. The size and sample type are read from GL:
///
///     8 or 16 bits, normalised (sRGB too) or unsigned integer   U8 or U16, as stored
///     any other float, integer or normalised colour format      F32, as a shader reads it
///
/// The texture may have more components than `channels` names, and the rest are left alone. Its
/// own sampling parameters and swizzle are ignored. One that is written to must be renderable.
struct Texture {
    unsigned int name = 0;
    Channels channels = Channels::Rgba;
    RowOrder rows = RowOrder::TopFirst;
};

/// A texture that the library made. The name is valid until the last copy of this is destroyed.
/// The caller may sample it and draw to it, but not delete it.
class OwnedTexture {
public:
    [[nodiscard]] Texture texture() const { return {name_, format_.channels, format_.rows}; }
    [[nodiscard]] const Format& format() const { return format_; }

private:
    friend class Gpu;
    OwnedTexture(unsigned int name, const Format& format, std::shared_ptr<const void> owner)
        : name_(name), format_(format), owner_(std::move(owner)) {}
    unsigned int name_;
    Format format_;
    std::shared_ptr<const void> owner_;
};

/// Regions rasterized on the GPU for frames of one size. It never changes. It works with the Gpu
/// that made it, and any other throws Error.
class GpuMask {
private:
    friend class Gpu;
    struct State;
    explicit GpuMask(std::shared_ptr<const State> state) : state_(std::move(state)) {}
    std::shared_ptr<const State> state_;
};

/// A result that the GPU is still working on. Later work may change its source meanwhile, and
/// a texture may be deleted.
template <typename Result> class Pending {
public:
    /// Never blocks.
    [[nodiscard]] bool ready() const { return ready_(); }
    /// Blocks until the result is there. It may be called again.
    [[nodiscard]] Result get() const { return get_(); }

private:
    friend class Cuda;
    friend class Gpu;
    Pending(std::function<bool()> isReady, std::function<Result()> collect)
        : ready_(std::move(isReady)), get_(std::move(collect)) {}
    std::function<bool()> ready_;
    std::function<Result()> get_;
};

struct GpuOptions {
    /// Keep the time of each stage for `takeTimings`. Transfers then wait for the GPU, and so
    /// does every pass on a driver whose timer queries are false.
    bool timings = false;
};

/// Works on textures in an OpenGL 4.5 context, core or compatibility. No pixel crosses to the CPU,
/// except in `upload` and `download`. Calls queue their work and return, and later GL commands see
/// the results.
///
/// Each call leaves the context's state as it found it, and is right whatever that is, except:
/// - It clears GL's error flags.
/// - Its draws count in active queries, and conditional rendering must be off.
/// - It calls glUseProgram, which resets subroutine uniforms and frees a program that was deleted
///   while in use.
///
/// Running out of GPU memory throws Error. So does a mask or a second image that has not the
/// texture's size.
class TEXELSCOPE_API Gpu {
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

    /// A normalised or float texture in the view's channel and row order. The view may be reused
    /// at once. Throws Error if it is past the driver's texture size.
    OwnedTexture upload(ImageView image);
    /// Blocks. `target` must have the texture's sample type and number of channels.
    void download(Texture source, MutableImageView target);

    /// Throws Error for a vertex past the limit.
    GpuMask rasterize(const std::vector<Region>& regions, int width, int height);
    /// One region: the pixels of which any colour channel is not zero, as in an OpenCV mask.
    /// Later changes to the texture do not change it.
    GpuMask maskFrom(Texture image);
    /// A GL_R8 texture of the whole frame: 255 inside any region, and 0 elsewhere.
    OwnedTexture maskTexture(const GpuMask& mask, RowOrder rows = RowOrder::TopFirst);

    /// `values` are in sample units, so 0 to 255 for GL_RGBA8: one for all colour channels or one
    /// for each, which keep alpha, or one for each and alpha. Throws Error if they do not fit.
    void fill(Texture image, const GpuMask& mask, const std::vector<double>& values,
              Side side = Side::Inside);

    /// The result has the source's format, less two channels after "gray". It is a normalised
    /// texture, or an integer one if the source is, or a float one for F32 samples.
    /// Throws Error for a step that is unknown, out of range or does not compile.
    OwnedTexture filter(Texture source, const FilterChain& chain);
    /// `target` must have the result's sample type and number of channels. It may be `source`.
    void filter(Texture source, const FilterChain& chain, Texture target);
    /// Changes the pixels inside the mask only. Grey is repeated across the colour channels.
    void filterInside(Texture image, const FilterChain& chain, const GpuMask& mask);

    /// Faster than `measure`, which gives the same sums.
    Pending<Sums> sum(Texture image);
    Pending<Statistics> measure(Texture image);
    /// One result for each of the mask's regions.
    Pending<std::vector<Statistics>> measure(Texture image, const GpuMask& mask);
    /// Any of `columns()`, by name. Throws Error for another name.
    Pending<Figures> figures(Texture image, const FigureRequest& request);
    Pending<Figures> figures(Texture image, const GpuMask& mask, const FigureRequest& request);

    /// The stages that have finished since the last call, up to 200,000. It never blocks.
    /// None unless GpuOptions::timings is set.
    std::vector<StageTiming> takeTimings();

private:
    struct State;
    explicit Gpu(std::shared_ptr<State> state) : state_(std::move(state)) {}
    std::shared_ptr<State> state_;
};

} // namespace texelscope
