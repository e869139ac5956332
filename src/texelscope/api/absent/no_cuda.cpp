// What stands for cuda.cpp where the kernels cannot be compiled. No Cuda can be made, so its other
// members are never reached.

#include <texelscope/cuda.hpp>

namespace texelscope {
namespace {

[[noreturn]] void refuseCuda() {
    throw DeviceError("this texelscope library was built without CUDA; install clang and "
                      "libffmpeg-nvenc-dev, and build it with -DTEXELSCOPE_WITH_CUDA=ON");
}

} // namespace

// clang-format off
int Cuda::countDevices() { return 0; }
int Cuda::deviceOf(const void*) { refuseCuda(); }
Cuda Cuda::onDevice(int, const CudaOptions&) { refuseCuda(); }
Cuda Cuda::inCurrentContext(const CudaOptions&) { refuseCuda(); }
int Cuda::device() const { refuseCuda(); }
void Cuda::setStream(void*) { refuseCuda(); }
void* Cuda::useOwnStream() { refuseCuda(); }
void Cuda::follow(void*) { refuseCuda(); }
void Cuda::precede(void*) { refuseCuda(); }
void Cuda::wait() { refuseCuda(); }
CudaBuffer Cuda::allocate(std::size_t) { refuseCuda(); }
void Cuda::markExported(const CudaBuffer&) { refuseCuda(); }
void Cuda::freeIdle() { refuseCuda(); }
Mask Cuda::rasterizeFromDevice(const CudaPolygons&, int, int) { refuseCuda(); }
void Cuda::check(const Mask&) { refuseCuda(); }
void Cuda::sum(const View&, ChannelSum*, std::size_t) { refuseCuda(); }
void Cuda::measure(const View&, ChannelStatistics*, std::size_t) { refuseCuda(); }
void Cuda::measure(const View&, const Mask&, ChannelStatistics*, std::size_t) { refuseCuda(); }
void Cuda::figures(const View&, const Mask*, const FigureRequest&, const std::vector<void*>&, std::size_t) { refuseCuda(); }
void Cuda::extents(const View&, Extent*, std::size_t, double, int, int) { refuseCuda(); }
void Cuda::iou(const View&, const View&, double*, std::size_t, double, double) { refuseCuda(); }
// clang-format on

} // namespace texelscope
