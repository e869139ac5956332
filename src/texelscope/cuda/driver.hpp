#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <ffnvcodec/dynlink_cuda.h>

namespace txs::cuda {

// What FFmpeg's header lacks.
using CtxGetCurrent = CUresult(CUcontext* context);
using CtxSynchronize = CUresult();
using DriverGetVersion = CUresult(int* version);
using DeviceTotalMem = CUresult(std::size_t* bytes, CUdevice device);
using EventElapsedTime = CUresult(float* milliseconds, CUevent start, CUevent end);
using MemHostAlloc = CUresult(void** memory, std::size_t bytes, unsigned flags);
using MemFreeHost = CUresult(void* memory);
using PointerGetAttributes = CUresult(unsigned count, int* attributes, void** values, CUdeviceptr);
using StreamGetCtx = CUresult(CUstream stream, CUcontext* context);
using StreamIsCapturing = CUresult(CUstream stream, int* status);
using StreamWaitEvent = CUresult(CUstream stream, CUevent event, unsigned flags);

// Each is named by its symbol. A bare name that has a _v2 is an older function, with 32-bit sizes.
// None is of the per-thread kind, so a null stream is the legacy default stream.
#define TXS_CUDA_FUNCTIONS(FUNCTION)                                                               \
    FUNCTION(cuCtxGetCurrent, CtxGetCurrent)                                                       \
    FUNCTION(cuCtxGetDevice, tcuCtxGetDevice)                                                      \
    FUNCTION(cuCtxPopCurrent_v2, tcuCtxPopCurrent_v2)                                              \
    FUNCTION(cuCtxPushCurrent_v2, tcuCtxPushCurrent_v2)                                            \
    FUNCTION(cuCtxSynchronize, CtxSynchronize)                                                     \
    FUNCTION(cuDeviceGet, tcuDeviceGet)                                                            \
    FUNCTION(cuDeviceGetAttribute, tcuDeviceGetAttribute)                                          \
    FUNCTION(cuDeviceGetCount, tcuDeviceGetCount)                                                  \
    FUNCTION(cuDeviceGetName, tcuDeviceGetName)                                                    \
    FUNCTION(cuDevicePrimaryCtxRelease_v2, tcuDevicePrimaryCtxRelease)                             \
    FUNCTION(cuDevicePrimaryCtxRetain, tcuDevicePrimaryCtxRetain)                                  \
    FUNCTION(cuDeviceTotalMem_v2, DeviceTotalMem)                                                  \
    FUNCTION(cuEventCreate, tcuEventCreate)                                                        \
    FUNCTION(cuEventDestroy_v2, tcuEventDestroy_v2)                                                \
    FUNCTION(cuEventElapsedTime, EventElapsedTime)                                                 \
    FUNCTION(cuEventQuery, tcuEventQuery)                                                          \
    FUNCTION(cuEventRecord, tcuEventRecord)                                                        \
    FUNCTION(cuEventSynchronize, tcuEventSynchronize)                                              \
    FUNCTION(cuGetErrorString, tcuGetErrorString)                                                  \
    FUNCTION(cuInit, tcuInit)                                                                      \
    FUNCTION(cuLaunchKernel, tcuLaunchKernel)                                                      \
    FUNCTION(cuMemAlloc_v2, tcuMemAlloc_v2)                                                        \
    FUNCTION(cuMemFree_v2, tcuMemFree_v2)                                                          \
    FUNCTION(cuMemFreeHost, MemFreeHost)                                                           \
    FUNCTION(cuMemHostAlloc, MemHostAlloc)                                                         \
    FUNCTION(cuMemcpy2DAsync_v2, tcuMemcpy2DAsync_v2)                                              \
    FUNCTION(cuMemcpyAsync, tcuMemcpyAsync)                                                        \
    FUNCTION(cuMemsetD8Async, tcuMemsetD8Async)                                                    \
    FUNCTION(cuModuleGetFunction, tcuModuleGetFunction)                                            \
    FUNCTION(cuModuleLoadData, tcuModuleLoadData)                                                  \
    FUNCTION(cuModuleUnload, tcuModuleUnload)                                                      \
    FUNCTION(cuPointerGetAttributes, PointerGetAttributes)                                         \
    FUNCTION(cuStreamCreate, tcuStreamCreate)                                                      \
    FUNCTION(cuStreamDestroy_v2, tcuStreamDestroy_v2)                                              \
    FUNCTION(cuStreamGetCtx, StreamGetCtx)                                                         \
    FUNCTION(cuStreamIsCapturing, StreamIsCapturing)                                               \
    FUNCTION(cuStreamWaitEvent, StreamWaitEvent)

inline CUdeviceptr addressOf(const void* memory) {
    return reinterpret_cast<std::uintptr_t>(memory);
}

struct Card {
    CUdevice handle = 0;
    int number = 0;
    std::string name{};
    /// Such as 90, for compute capability 9.0.
    int capability = 0;
    unsigned multiprocessors = 0;
    std::size_t bytes = 0;
    /// Why the kernels cannot run on it, or empty.
    std::string obstacle{};
};

/// NVIDIA's driver library. It is never unloaded, as it has threads of its own.
class Driver {
public:
    /// Loads and starts it. Throws DeviceError, saying what to install.
    explicit Driver(const std::string& library);
    /// The machine's own, which is loaded on first use.
    static const Driver& system();
    /// Whether the machine has one, working or not.
    static bool isInstalled();

    /// Throws DeviceError, or OutOfMemory or DeviceLost. `doing` is such as "starting a kernel".
    void check(CUresult result, std::string_view doing) const {
        if (result != CUDA_SUCCESS) {
            fail(result, doing);
        }
    }

    /// Such as "12.4".
    [[nodiscard]] std::string version() const;
    [[nodiscard]] int countCards() const;
    [[nodiscard]] Card card(int number) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration.
#define TXS_MEMBER(symbol, Type) Type* symbol = nullptr;
    TXS_CUDA_FUNCTIONS(TXS_MEMBER)
#undef TXS_MEMBER

private:
    [[noreturn]] void fail(CUresult result, std::string_view doing) const;

    int version_ = 0;
};

} // namespace txs::cuda
