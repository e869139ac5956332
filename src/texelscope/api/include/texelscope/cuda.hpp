#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <texelscope/cpu.hpp>
#include <texelscope/device.hpp>
#include <texelscope/instances.hpp>

// It needs NVIDIA's driver when it runs, and no CUDA toolkit or header. In a library that was
// built with TEXELSCOPE_WITH_CUDA off, there is no device, and opening one throws DeviceError.
//
// Any thread may use a Cuda, and each Mask, Image, CudaBuffer and Pending that it returns. Copies
// share the original. They may be destroyed in any order, and the last to go frees the library's
// memory, which waits for the card.

namespace texelscope {

enum class VertexType { F32, F64, I32, I64 };

/// One ring in device memory. Its strides are in bytes: to the next vertex, and from an x to its y.
struct CudaRing {
    const void* data = nullptr;
    std::size_t vertices = 0;
    VertexType type = VertexType::F32;
    std::ptrdiff_t vertexStride = 0;
    std::ptrdiff_t axisStride = 0;
};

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
    /// Rings that lie anywhere, after those of `vertices`.
    std::vector<CudaRing> rings{};
};

/// Device memory, aligned to 256 bytes. When its last copy is destroyed, later calls of its Cuda
/// may use it again. So other work that uses it must be done by then, be on the same stream, or
/// have been announced with `markExported`.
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
    Fallback fallback{};
};

/// Works in place on the caller's device memory, in the caller's context and stream. Calls queue
/// their work and return, and later work on that stream sees the results. So device memory must
/// stay allocated until the stream gets there, as for any kernel.
///
/// No call waits for other streams, except to allocate, and a steady loop allocates no device or
/// pinned memory. Each leaves the thread's current context as it found it.
///
/// Error is thrown, and the context stays usable, for a CudaView that is not this card's memory or
/// runs past its allocation, a stream that is being captured in a graph, and running out of memory.
class TEXELSCOPE_API Cuda : public Device {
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
    /// Likewise, to a stream that lives as long as it does. It gives that stream.
    void* useOwnStream();
    // These two join another stream to its own, and do not block.
    /// Makes its later calls wait for that stream's work so far.
    void follow(void* stream);
    /// Makes later work on that stream wait for its calls so far, even if its own stream has gone.
    void precede(void* stream);
    /// Blocks until its calls so far are done.
    void wait();

    /// Its bytes start undefined.
    CudaBuffer allocate(std::size_t bytes);
    /// For a buffer that other streams may go on using after it is destroyed. It is then not used
    /// again until the whole card has been waited for.
    void markExported(const CudaBuffer& buffer);
    /// Frees the memory that it keeps for later calls. It waits for the whole card.
    void freeIdle();

    /// The vertices are read once, in the stream's order. Only the card can see one that is past
    /// the limit. It leaves that part out, and then `check` and the mask's Pending throw Error.
    Mask rasterizeFromDevice(const CudaPolygons& polygons, int width, int height);
    /// Blocks until the mask's vertices have been read.
    void check(const Mask& mask);

    using Device::figures;
    using Device::measure;
    using Device::sum;
    // The same results, left in device memory: by frame, then region, then channel. `count` is how
    // many there is room for, and too few throws Error.
    void sum(const View& image, ChannelSum* results, std::size_t count);
    void measure(const View& image, ChannelStatistics* results, std::size_t count);
    void measure(const View& image, const Mask& mask, ChannelStatistics* results,
                 std::size_t count);
    /// A packed array of its `columnType` for each column. With no mask, of whole frames.
    void figures(const View& image, const Mask* mask, const FigureRequest& request,
                 const std::vector<void*>& columns, std::size_t count);

    // Of masks or logits on the card, as `regionsFromMasks` would find them, but left in device
    // memory with no wait. A size of 0 is that of the frames.
    /// One for each frame.
    void extents(const View& masks, Extent* results, std::size_t count, double level = 0,
                 int width = 0, int height = 0);
    /// A row for each of `found`, and a column for each of `truth`, whose size the found are given.
    /// It is 0 where both are empty. They take an eighth of a byte a pixel meanwhile.
    void iou(const View& found, const View& truth, double* results, std::size_t count,
             double foundLevel = 0, double truthLevel = 0);

private:
    explicit Cuda(std::shared_ptr<State> state) : Device(std::move(state)) {}
};

} // namespace texelscope
