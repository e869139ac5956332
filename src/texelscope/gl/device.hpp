#pragma once

#include <functional>
#include <memory>

#include "device/device.hpp"
#include "gl/plumbing/context.hpp"
#include "gl/textures.hpp"

namespace txs::gl {

class ContextThread;
class Resources;

/// Fragment and compute passes, and the stencil buffer, in an OpenGL 4.5 context.
class Device final : public device::Device {
public:
    using Frame = device::Frame;
    using Masks = device::Masks;
    /// Makes a context current on the calling thread, until what it returns is dropped.
    using OpenContext = std::function<std::shared_ptr<void>()>;

    /// On a thread of its own, so that the caller's context is never touched.
    Device(device::Options options, const OpenContext& open);
    /// In the current context. This one is called and destroyed only where that is current.
    explicit Device(device::Options options = {});
    ~Device() override;

    [[nodiscard]] const DriverInfo& driver() const;

    [[nodiscard]] device::Info info() const override;
    /// A type that is no kernel type becomes f32, which is good for showing it and for a shader.
    Frame import(ImageView pixels, std::shared_ptr<const void> owner = {}) override;
    void download(const Frame& frame, MutableImageView into, Reorder order = {}) override;
    Masks rasterize(std::span<const Region> regions, Size frame) override;
    Masks maskFrom(const Frame& frame) override;
    Frame draw(const Masks& masks, bool labels) override;
    Frame filter(const Frame& frame, std::span<const FilterPlan> steps, Stage stage,
                 const Frame& into = {}) override;
    Frame replaceInside(Frame frame, const Frame& filtered, const Masks& masks) override;
    Frame filterInside(Frame frame, std::span<const FilterPlan> steps, Stage stage,
                       const Masks& masks) override;
    Frame fill(Frame frame, const Masks& masks, const Fill& fill) override;
    device::Pending<Statistics> measure(const Frame& frame, Detail detail) override;
    device::Pending<std::vector<Statistics>> measure(const Frame& frame,
                                                     const Masks& masks) override;
    device::Pending<std::vector<ChannelSum>> sum(const Frame& frame,
                                                 const SumOptions& options) override;
    device::Pending<std::vector<Tallies>> tally(const Frame& frame, const Masks* masks,
                                                std::span<const double> fractions) override;
    device::Pending<std::vector<Moments>> moments(const Masks& masks) override;
    device::Pending<device::Histogram> histogram(const Frame& frame,
                                                 const device::HistogramQuery& query) override;
    std::unique_ptr<device::Batch> makeBatch() override;
    void inOneTurn(const std::function<void()>& calls) override;
    /// Contexts that share with this one may then use its textures.
    void finish() override;
    Clock clock() override;
    double copyBandwidth() override;
    double uploadBandwidth() override;

    // For the viewer's canvas, which draws what this device has made.
    static std::shared_ptr<const GpuImage> texturesOf(const Frame& frame);
    static std::shared_ptr<const RegionMask> texturesOf(const device::Mask& mask);

    // For the library.
    /// Level 0 of a caller's 2D texture, in any colour format, for the length of one of its calls.
    /// Throws Error if it is not such a texture, or has fewer components than `channels`.
    static Frame wrap(GLuint texture, int channels, Reorder order);
    /// With the change of order given. Integer samples become a normalised texture, unless `like`
    /// wraps an integer one.
    std::shared_ptr<const PublishedTexture> publish(const Frame& frame, Reorder change,
                                                    const Frame& like = {});
    /// Records the passes whose timers are ready, without waiting.
    void pollTimers();

private:
    class MappedBatch;

    template <typename Work> auto call(Work&& work);
    template <typename Work> auto later(Work&& work);

    std::unique_ptr<ContextThread> thread_;
    std::shared_ptr<void> context_;
    std::unique_ptr<Resources> resources_;
};

/// Headless, through EGL.
device::Kind kind();

} // namespace txs::gl
