#include <bit>

#include <fmt/core.h>

#include "cuda_backend.hpp"

namespace txs::api {
namespace {

bool isOnCard(const void* memory) {
    try {
        cuda::cardHolding(cuda::Driver::system(), memory);
        return true;
    } catch (const DeviceError&) {
        throw;
    } catch (const Error&) {
        return false;
    }
}

} // namespace

CudaBackend::CudaBackend(std::shared_ptr<const cuda::Context> context,
                         const texelscope::CudaOptions& options)
    : Backend(texelscope::Memory::Cuda),
      device_(optionsFor(options.timings, options.fallback), std::move(context),
              static_cast<CUstream>(options.stream)) {}

Strided CudaBackend::inspect(const texelscope::View& view) {
    texelscope::View known = view;
    if (view.memory == texelscope::Memory::Host && isOnCard(view.data)) {
        known.memory = texelscope::Memory::Cuda;
    }
    const Strided checked(known);
    if (!checked.onHost()) {
        const std::span<std::byte> extent = checked.extent();
        checkMemory(extent.data(), extent.size(), 1, "the view");
    }
    return checked;
}

void CudaBackend::checkMemory(const void* start, std::size_t bytes, std::size_t unit,
                              std::string_view what) {
    if (cuda::addressOf(start) % unit != 0) {
        throw Error(fmt::format("{} must start at a multiple of {} bytes", what, unit));
    }
    queue().context()->requireDeviceMemory(start, bytes, what);
}

bool CudaBackend::takes(const Strided& view, bool trueColors) const {
    return view.layout() == Strided::Layout::Planar ||
           (view.format().channels <= 4 &&
            (trueColors ? view.hasTrueColors() : view.layout() != Strided::Layout::Scattered));
}

device::Frame CudaBackend::lend(const Strided& view, Run run) {
    if (run.count > INT32_MAX) {
        throw Error("a batch holds under 2^31 frames; split it");
    }
    const ImageFormat& format = view.format();
    const texelscope::Strides& strides = view.view().strides;
    const auto channels = static_cast<unsigned>(format.channels);
    const unsigned planes = view.layout() == Strided::Layout::Planar ? channels : 1;
    const int lowest = view.layout() == Strided::Layout::Reversed ? format.channels - 1 : 0;
    return cuda::Device::wrap(
        {.data = reinterpret_cast<cuda::Byte*>(view.at(run.first, 0, lowest)),
         .rowStride = strides.row,
         .planeStride = planes > 1 ? strides.channel : 0,
         .frameStride = strides.frame,
         .width = format.width,
         .height = format.height,
         .interleaved = channels / planes,
         .planes = planes,
         .frames = static_cast<unsigned>(run.count),
         .sampleShift = static_cast<unsigned>(std::countr_zero(bytesPerSample(format.type)))},
        format, view.order().swapRedAndBlue);
}

void CudaBackend::store(ImageView pixels, Reorder order, const Strided& into, std::size_t frame) {
    device_.upload(pixels, order, lend(into, {frame}));
}

std::shared_ptr<void> CudaBackend::borrow(std::size_t bytes) {
    const auto kept = std::make_shared<std::pair<std::shared_ptr<Backend>, cuda::Loan>>(
        shared_from_this(), queue().borrow(bytes));
    return {kept, kept->second.get()};
}

texelscope::Image CudaBackend::allocate(const texelscope::View& like) {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(like.shape.frames, toEngine(like.shape).bytes(), &bytes)) {
        throw OutOfMemory("no card has the memory for so many frames; give fewer");
    }
    const std::shared_ptr<void> memory = borrow(bytes);
    texelscope::MutableView view{like.shape, memory.get(), packedStrides(like.shape),
                                 texelscope::Memory::Cuda};
    view.blueFirst = like.blueFirst;
    return {view, memory};
}

} // namespace txs::api

namespace texelscope {

using namespace txs::api;
namespace cuda = txs::cuda;

namespace {

template <typename Work> auto inQueue(const Cuda& card, const Work& work) {
    return translatingErrors([&] { return work(CudaBackend::of(card).queue()); });
}

} // namespace

int Cuda::countDevices() {
    try {
        return cuda::Driver::system().countCards();
    } catch (const txs::DeviceError&) {
        return 0;
    }
}

int Cuda::deviceOf(const void* memory) {
    return translatingErrors([&] { return cuda::cardHolding(cuda::Driver::system(), memory); });
}

Cuda Cuda::onDevice(int number, const CudaOptions& options) {
    return translatingErrors([&] {
        return Cuda(std::make_shared<CudaBackend>(
            cuda::Context::primary(cuda::Driver::system(), number), options));
    });
}

Cuda Cuda::inCurrentContext(const CudaOptions& options) {
    return translatingErrors([&] {
        return Cuda(
            std::make_shared<CudaBackend>(cuda::Context::current(cuda::Driver::system()), options));
    });
}

int Cuda::device() const {
    return CudaBackend::of(*this).queue().context()->card().number;
}

void Cuda::setStream(void* stream) {
    inQueue(*this, [&](cuda::Queue& queue) { queue.setStream(static_cast<CUstream>(stream)); });
}

void* Cuda::useOwnStream() {
    return inQueue(*this, [](cuda::Queue& queue) { return queue.useOwnStream(); });
}

void Cuda::follow(void* stream) {
    inQueue(*this, [&](cuda::Queue& queue) { queue.follow(static_cast<CUstream>(stream)); });
}

void Cuda::precede(void* stream) {
    inQueue(*this, [&](cuda::Queue& queue) { queue.precede(static_cast<CUstream>(stream)); });
}

void Cuda::wait() {
    inQueue(*this, [](cuda::Queue& queue) { queue.finish(); });
}

CudaBuffer Cuda::allocate(std::size_t bytes) {
    return translatingErrors(
        [&] { return CudaBuffer(CudaBackend::of(*this).borrow(bytes), bytes); });
}

void Cuda::markExported(const CudaBuffer& buffer) {
    inQueue(*this, [&](cuda::Queue& queue) { queue.markExported(buffer.data()); });
}

void Cuda::freeIdle() {
    inQueue(*this, [](cuda::Queue& queue) { queue.freeIdle(); });
}

} // namespace texelscope
