#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <texelscope/filters.hpp>
#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>
#include <texelscope/views.hpp>

namespace texelscope {

class Summary;
struct BatchOptions;
struct FileFigures;

/// Regions that are ready for frames of one size. It never changes, and its copies share it. It
/// works with the device that made it, and a Cpu's with any Cpu. Any other throws Error.
class TEXELSCOPE_API Mask {
public:
    struct State;
    Mask(std::shared_ptr<const State> state, std::size_t regions)
        : state_(std::move(state)), regions_(regions) {}

    [[nodiscard]] std::size_t regions() const { return regions_; }
    /// Each region's value in a label image: its own number, or else its place from 1.
    [[nodiscard]] std::vector<std::uint64_t> labels() const;
    /// For the library.
    [[nodiscard]] const State& state() const { return *state_; }

private:
    std::shared_ptr<const State> state_;
    std::size_t regions_;
};

using CpuMask = Mask;
using GpuMask = Mask;
using CudaMask = Mask;

/// An image of one channel whose samples mark the regions, for use in one call. It has one frame,
/// or one for each that is measured.
struct Labels {
    View view{};
    /// The one region is where it is not zero. Otherwise it holds integers under 2^63, and each
    /// value but 0 that occurs is a region, in rising order.
    bool isMask = false;
};

/// A result that a device may still be working on. Later work may change its source meanwhile, and
/// a texture may be deleted.
template <typename Result> class Pending {
public:
    explicit Pending(Result result) : result_(std::move(result)) {}
    Pending(std::function<bool()> isReady, std::function<Result()> collect)
        : ready_(std::move(isReady)), collect_(std::move(collect)) {}

    /// Never blocks.
    [[nodiscard]] bool ready() const { return !ready_ || ready_(); }
    /// Blocks until the result is there. It may be called again.
    [[nodiscard]] Result get() const& { return collect_ ? collect_() : result_; }
    [[nodiscard]] Result get() && { return collect_ ? collect_() : std::move(result_); }

private:
    Result result_{};
    std::function<bool()> ready_;
    std::function<Result()> collect_;
};

/// What a target holds before a mask is drawn in it. Zeros need not be written again.
enum class Canvas { Anything, Zeros };

/// The calls of every device. A Cpu, a Gpu and a Cuda are each one, and may be copied into one.
/// Copies share the original, and what it returns keeps it alive.
///
/// A call takes one frame or a batch. A device works in place on its own kind of memory, and
/// carries frames in ordinary memory there and back. What it has no kernel for throws DeviceError,
/// unless its options name a host for that. A mask or a second view must have the frames' size.
class TEXELSCOPE_API Device {
public:
    /// Throws Error for a vertex past the limit.
    Mask rasterize(const std::vector<Region>& regions, int width, int height);
    Mask rasterize(std::initializer_list<Region> regions, int width, int height) {
        return rasterize(std::vector<Region>(regions), width, height);
    }
    /// A region that has frames follows them: see `firstFrame` in a view.
    Mask rasterize(const RegionSet& regions, int width, int height);
    /// One region for each frame: the pixels of which any colour channel is not zero, as in an
    /// OpenCV mask. Later changes to the image do not change it.
    Mask maskFrom(const View& image);

    /// Throws Error if the values do not fit the samples.
    void fill(const MutableView& image, const Mask& mask, const FillValues& values,
              Side side = Side::Inside);
    /// Rasterizes and fills.
    void fillPoly(const MutableView& image, const std::vector<Region>& regions,
                  const FillValues& values, Side side = Side::Inside);

    // These write every pixel of a target of one channel, with 0 outside the regions.
    /// `value` inside any region.
    void drawUnion(const MutableView& target, const Mask& mask, double value = 255,
                   Canvas canvas = Canvas::Anything);
    /// The mask's `labels`, where a later region wins. Throws Error if they do not fit the samples.
    void drawLabels(const MutableView& target, const Mask& mask, Canvas canvas = Canvas::Anything);
    /// `target` has a frame for each region, with `value` inside that region.
    void drawInstances(const MutableView& target, const Mask& mask, double value = 255,
                       Canvas canvas = Canvas::Anything);

    /// The result has the `filteredShape`, and the source's memory and order. A texture is
    /// normalised, or integer if the source is, or float for F32 samples. Throws Error for a step
    /// that is unknown, out of range or does not compile, and for "shader" except on a Gpu.
    Image filter(const View& source, const Filters& chain);
    /// `target` has the `filteredShape`. It may be `source`, and in ordinary memory may overlap
    /// it. A planar one is written with no further pass.
    void filter(const View& source, const Filters& chain, const MutableView& target);
    /// Changes the pixels inside the mask only. Grey is repeated across the colour channels.
    void filterInside(const MutableView& image, const Filters& chain, const Mask& mask);

    /// Faster than `measure`, which gives the same sums.
    Pending<Sums> sum(const View& image);
    Pending<Statistics> measure(const View& image);
    /// One result for each of the mask's regions, for each frame in turn.
    Pending<std::vector<Statistics>> measure(const View& image, const Mask& mask);
    /// Any of `columns()`, by name. Throws Error for another name.
    Pending<Figures> figures(const View& image, const FigureRequest& request);
    Pending<Figures> figures(const View& image, const Mask& mask, const FigureRequest& request);
    /// For a mask or labels that are used once, this is faster than making a Mask. It blocks.
    Pending<Figures> figures(const View& image, const Labels& labels, const FigureRequest& request);
    /// The regions of one frame of labels, each named and numbered by its value. It blocks.
    RegionSet regionsFrom(const View& labels);
    /// A region for each frame of masks or logits, empty ones too: its pixels above `level`. With
    /// a size, the frames are resized to it on the way, as by PyTorch's bilinear `interpolate`, and
    /// no mask of that size is made. Booleans are then cut at a half. It blocks, and throws Error
    /// past 100 million runs in all. <texelscope/instances.hpp> has what can be done with them.
    RegionSet regionsFromMasks(const View& masks, double level = 0, int width = 0, int height = 0);

    // These four block, and need a library that was built with TEXELSCOPE_WITH_FILES.
    /// In one frame. `spec` is as for `--objects`, such as "otsu:sigma=2,min=20".
    RegionSet findObjects(const View& frame, const std::string& spec, const Notify& notice = {});
    /// What those options make of one frame: objects inside regions, rings, and so on.
    RegionSet findRegions(const View& frame, const BatchOptions& options);
    /// As measureFiles, of frames in memory, so no option of how files are read applies.
    FileFigures measureRegions(const View& frames, const std::vector<std::string>& columns,
                               const BatchOptions& options, int ddof = 0);
    /// Of whole frames, or of regions, which pool by name. See <texelscope/batches.hpp>.
    Summary summarize(const View& image, const RegionSet* regions = nullptr,
                      bool histogram = false);

    /// A copy of frames in ordinary memory, in the device's own. A Gpu takes one frame, and makes a
    /// normalised or float texture in its order, unless it is past the driver's texture size.
    Image upload(const View& image);
    // These copy between any layouts of one shape and sample type, and keep the true colours.
    /// From ordinary memory, which may be reused at once.
    void upload(const View& image, const MutableView& target);
    /// To ordinary memory. It blocks.
    void download(const View& source, const MutableView& target);

    /// The stages that have finished since the last call, up to 200,000. It never blocks. None
    /// unless `timings` is set in its options.
    std::vector<StageTiming> takeTimings();

    /// For the library.
    class State;
    [[nodiscard]] State& state() const { return *state_; }

protected:
    explicit Device(std::shared_ptr<State> state) : state_(std::move(state)) {}

private:
    std::shared_ptr<State> state_;
};

} // namespace texelscope
