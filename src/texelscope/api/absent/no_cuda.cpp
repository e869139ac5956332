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
void Cuda::precede(void*) { refuseCuda(); }
void Cuda::wait() { refuseCuda(); }
CudaBuffer Cuda::allocate(std::size_t) { refuseCuda(); }
void Cuda::upload(ImageView, MutableCudaView) { refuseCuda(); }
void Cuda::download(CudaView, MutableImageView) { refuseCuda(); }
CudaMask Cuda::rasterize(const std::vector<Region>&, int, int) { refuseCuda(); }
CudaMask Cuda::rasterizeSet(const RegionSet&, int, int) { refuseCuda(); }
CudaMask Cuda::rasterizeFromDevice(const CudaPolygons&, int, int) { refuseCuda(); }
void Cuda::check(const CudaMask&) { refuseCuda(); }
CudaMask Cuda::maskFrom(CudaView) { refuseCuda(); }
void Cuda::drawUnion(MutableCudaView, const CudaMask&, double) { refuseCuda(); }
void Cuda::drawLabels(MutableCudaView, const CudaMask&) { refuseCuda(); }
void Cuda::drawInstances(MutableCudaView, const CudaMask&, double) { refuseCuda(); }
void Cuda::fill(MutableCudaView, const CudaMask&, const std::vector<double>&, Side) { refuseCuda(); }
void Cuda::fillPoly(MutableCudaView, const std::vector<Region>&, const std::vector<double>&, Side) { refuseCuda(); }
Pending<Sums> Cuda::sum(CudaView) { refuseCuda(); }
Pending<Statistics> Cuda::measure(CudaView) { refuseCuda(); }
Pending<std::vector<Statistics>> Cuda::measure(CudaView, const CudaMask&) { refuseCuda(); }
void Cuda::sum(CudaView, ChannelSum*, std::size_t) { refuseCuda(); }
void Cuda::measure(CudaView, ChannelStatistics*, std::size_t) { refuseCuda(); }
void Cuda::measure(CudaView, const CudaMask&, ChannelStatistics*, std::size_t) { refuseCuda(); }
std::vector<StageTiming> Cuda::takeTimings() { refuseCuda(); }
// clang-format on

} // namespace texelscope
