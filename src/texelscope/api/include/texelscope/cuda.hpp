#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <texelscope/gpu.hpp>
#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>

// It needs NVIDIA's driver when it runs, and no CUDA toolkit or header. In a library that was
// built with TEXELSCOPE_WITH_CUDA off, there is no device, and opening one throws DeviceError.
//
// Any thread may use a Cuda, and each CudaMask, CudaBuffer and Pending that it returns. Copies
// share the original. They may be destroyed in any order, and the last to go frees the library's
// memory, which waits for the card.

namespace texelscope {

enum class Layout {
    /// A pixel's channels lie together, as in a cv::cuda::GpuMat or an (H, W, C) tensor.
    Interleaved,
    /// Each channel has a plane, as in a (C, H, W) tensor.
    Planar
};

/// Frames in device or managed memory, to be read. It owns nothing. `data` and the strides are
/// multiples of the size of a sample. A stride is in bytes, and 0 means that there is no gap.
/// A frame has at most 2^30 pixels.
struct CudaView {
    Format format{};
    const void* data = nullptr;
    /// From one stored row to the next.
    std::size_t stride = 0;
    Layout layout = Layout::Interleaved;
    std::size_t frames = 1;
    std::size_t frameStride = 0;
    /// For Planar only.
    std::size_t planeStride = 0;
};

/// The same, to be written. No two of its samples share an address.
struct MutableCudaView {
    Format format{};
    void* data = nullptr;
    std::size_t stride = 0;
    Layout layout = Layout::Interleaved;
    std::size_t frames = 1;
    std::size_t frameStride = 0;
    std::size_t planeStride = 0;

    operator CudaView() const {
        return {format, data, stride, layout, frames, frameStride, planeStride};
    }
};

enum class VertexType { F32, F64, I32 };

/// Regions whose vertices are in device memory. Only their numbers are on the host.
struct CudaPolygons {
    /// x, y, x, y and so on, ring after ring, with no gaps.
    const void* vertices = nullptr;
    VertexType type = VertexType::F32;
    std::vector<std::size_t> verticesInRings{};
    FillRule rule = FillRule::OpenCv;
    /// If this is empty, each ring is a part.
    std::vector<std::size_t> ringsInParts{};
    /// If this is empty, each part is a region.
    std::vector<std::size_t> partsInRegions{};
};

/// Regions that are ready on the card for frames of one size. It never changes. It works with the
/// Cuda that made it, and any other throws Error.
class CudaMask {
public:
    [[nodiscard]] std::size_t regions() const { return regions_; }

private:
    friend class Cuda;
    struct State;
    CudaMask(std::shared_ptr<const State> state, std::size_t regions)
        : state_(std::move(state)), regions_(regions) {}
    std::shared_ptr<const State> state_;
    std::size_t regions_;
};

/// Device memory, aligned to 256 bytes. When its last copy is destroyed, later calls of its Cuda
/// may use it again. So other work that uses it must be done by then, or be on the same stream.
class CudaBuffer {
public:
    [[nodiscard]] void* data() const { return memory_.get(); }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    friend class Cuda;
    CudaBuffer(std::shared_ptr<void> memory, std::size_t size)
        : memory_(std::move(memory)), size_(size) {}
    std::shared_ptr<void> memory_;
    std::size_t size_;
};

struct CudaOptions {
    /// A cudaStream_t or CUstream. Null is the legacy default stream.
    void* stream = nullptr;
    /// Keep the time of each stage for `takeTimings`.
    bool timings = false;
};

/// Works in place on the caller's device memory, in the caller's context and stream. Calls queue
/// their work and return, and later work on that stream sees the results. So device memory must
/// stay allocated until the stream gets there, as for any kernel.
///
/// No call waits for other streams, except to allocate, and a steady loop allocates no device or
/// pinned memory. Each leaves the thread's current context as it found it.
///
/// Error is thrown, and the context stays usable, for a pointer that is not this card's memory, a
/// view that runs past its allocation, a mask of another size, a stream that is being captured in a
/// graph, and running out of memory.
class TEXELSCOPE_API Cuda {
public:
    /// 0 if there is no working driver.
    static int countDevices();
    /// The number of the card that holds that memory. Throws Error if none does.
    static int deviceOf(const void* memory);
    /// In that card's primary context, which the CUDA runtime, OpenCV, PyTorch and CuPy use.
    /// Throws Error, saying what to install, if the driver is missing or too old. The first on a
    /// machine waits while the driver compiles the kernels, so keep it.
    static Cuda onDevice(int number = 0, const CudaOptions& options = {});
    /// Likewise, in the context that is current on this thread, which must outlive it.
    static Cuda inCurrentContext(const CudaOptions& options = {});

    /// The number of its card.
    [[nodiscard]] int device() const;
    /// For later calls, which still run after the earlier ones.
    void setStream(void* stream);
    /// Makes later work on another stream wait for its calls so far. It does not block.
    void precede(void* stream);
    /// Blocks until its calls so far are done.
    void wait();

    /// Its bytes start undefined.
    CudaBuffer allocate(std::size_t bytes);
    /// Of one frame, stored top first on the card, whose sample type and number of channels agree.
    /// `image` may be reused at once.
    void upload(ImageView image, MutableCudaView target);
    /// Likewise. It blocks.
    void download(CudaView source, MutableImageView target);

    /// Throws Error for a vertex past the limit.
    CudaMask rasterize(const std::vector<Region>& regions, int width, int height);
    CudaMask rasterizeSet(const RegionSet& regions, int width, int height);
    /// The vertices are read once, in the stream's order. Only the card can see one that is past
    /// the limit. It leaves that part out, and then `check` and the mask's Pending throw Error.
    CudaMask rasterizeFromDevice(const CudaPolygons& polygons, int width, int height);
    /// Blocks until the mask's vertices have been read.
    void check(const CudaMask& mask);
    /// One region for each frame: the pixels of which any colour channel is not zero. Later changes
    /// to the image do not change it.
    CudaMask maskFrom(CudaView image);

    // These write every pixel of a Grey target, with 0 outside the regions.
    /// `value` inside any region.
    void drawUnion(MutableCudaView target, const CudaMask& mask, double value = 255);
    /// The region's number from 1, where a later one wins. Throws Error if they do not fit.
    void drawLabels(MutableCudaView target, const CudaMask& mask);
    /// `target` has a frame for each region, with `value` inside that region.
    void drawInstances(MutableCudaView target, const CudaMask& mask, double value = 255);

    /// In every frame. `values` are in sample units: one for all colour channels or one for each,
    /// which keep alpha, or one for each and alpha. Throws Error if they do not fit the samples.
    void fill(MutableCudaView image, const CudaMask& mask, const std::vector<double>& values,
              Side side = Side::Inside);
    /// Rasterizes and fills.
    void fillPoly(MutableCudaView image, const std::vector<Region>& regions,
                  const std::vector<double>& values, Side side = Side::Inside);

    /// Each frame's channels in turn. Faster than `measure`, which gives the same sums.
    Pending<Sums> sum(CudaView image);
    Pending<Statistics> measure(CudaView image);
    /// One result for each of the mask's regions, for each frame in turn.
    Pending<std::vector<Statistics>> measure(CudaView image, const CudaMask& mask);

    // The same figures, left in device memory: by frame, then region, then channel. `count` is how
    // many `results` has room for, and too few throws Error.
    void sum(CudaView image, ChannelSum* results, std::size_t count);
    void measure(CudaView image, ChannelStatistics* results, std::size_t count);
    void measure(CudaView image, const CudaMask& mask, ChannelStatistics* results,
                 std::size_t count);

    /// The stages that have finished since the last call, up to 200,000. It never blocks.
    /// None unless CudaOptions::timings is set.
    std::vector<StageTiming> takeTimings();

private:
    struct State;
    explicit Cuda(std::shared_ptr<State> state) : state_(std::move(state)) {}
    std::shared_ptr<State> state_;
};

} // namespace texelscope
