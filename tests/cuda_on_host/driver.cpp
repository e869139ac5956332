// Two cards' contexts, memory and kernels. It is stricter than NVIDIA's driver: a copy takes only
// device or pinned memory, a free waits for nothing, and a page that faults follows each
// allocation.

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

#include "cuda/kernels/jobs.hpp"
#include "kernels.hpp"
#include "state.hpp"

using namespace txs::on_host;
using txs::cuda::addressOf;

struct CUmod_st {
    std::string_view ptx;
};

namespace {

constexpr int cards = 2;
constexpr std::size_t cardBytes = std::size_t{1} << 30;

struct Allocation {
    char* start;
    std::size_t bytes;
    CUmemorytype type;
    int card;
};

std::map<CUdeviceptr, Allocation> allocations;
std::size_t allocatedBytes = 0;
std::size_t allocationsSoFar = 0;
// With no destructor, since a static object may use the driver after thread-local ones have gone.
thread_local std::array<CUcontext, 64> contextStack;
thread_local std::size_t contextDepth = 0;

std::size_t mappedBytes(std::size_t bytes) {
    const auto page = static_cast<std::size_t>(getpagesize());
    return txs::divideRoundingUp(bytes, page) * page + page;
}

CUresult allocate(std::size_t bytes, CUmemorytype type, void*& memory) {
    return inContext([&] {
        if (bytes == 0 || bytes > cardBytes - allocatedBytes) {
            return bytes == 0 ? invalidValue : outOfMemory;
        }
        memory = mmap(nullptr, mappedBytes(bytes), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED || mprotect(memory, bytes, PROT_READ | PROT_WRITE) != 0) {
            return outOfMemory;
        }
        std::memset(memory, 0xCD, std::min<std::size_t>(bytes, 16 << 20));
        allocations[addressOf(memory)] = {static_cast<char*>(memory), bytes, type,
                                          currentContext()->card};
        allocatedBytes += bytes;
        ++allocationsSoFar;
        return CUDA_SUCCESS;
    });
}

CUresult release(CUdeviceptr address, CUmemorytype type) {
    return inContext([&] {
        const auto found = allocations.find(address);
        if (found == allocations.end() || found->second.type != type) {
            std::abort();
        }
        munmap(found->second.start, mappedBytes(found->second.bytes));
        allocatedBytes -= found->second.bytes;
        allocations.erase(found);
        return CUDA_SUCCESS;
    });
}

const Allocation* allocationOf(CUdeviceptr address, std::size_t bytes) {
    auto found = allocations.upper_bound(address);
    if (found == allocations.begin()) {
        return nullptr;
    }
    --found;
    return address + bytes <= found->first + found->second.bytes ? &found->second : nullptr;
}

/// Null unless the bytes lie in one allocation.
char* bytesAt(CUdeviceptr address, std::size_t bytes) {
    const Allocation* found = allocationOf(address, bytes);
    return found != nullptr ? found->start + (address - addressOf(found->start)) : nullptr;
}

template <typename Value> CUresult give(void* to, Value value) {
    *static_cast<Value*>(to) = value;
    return CUDA_SUCCESS;
}

} // namespace

CUcontext txs::on_host::currentContext() {
    return contextDepth == 0 ? nullptr : contextStack.at(contextDepth - 1);
}

extern "C" __attribute__((visibility("default"))) std::size_t countAllocationsOnHost() {
    return allocationsSoFar;
}

DRIVER_FUNCTION cuDriverGetVersion(int* version) {
    const char* claimed = std::getenv("CUDA_ON_HOST_VERSION");
    return give(version, claimed != nullptr ? std::stoi(claimed) : 11000);
}

DRIVER_FUNCTION cuInit(unsigned) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible != nullptr && *visible == '\0' ? noDevice : CUDA_SUCCESS;
}

DRIVER_FUNCTION cuGetErrorString(CUresult error, const char** text) {
    return give(text, error == outOfMemory ? "out of memory"
                      : error == noDevice  ? "no device"
                                           : "the driver was misused");
}

DRIVER_FUNCTION cuDeviceGetCount(int* count) {
    return give(count, cards);
}

DRIVER_FUNCTION cuDeviceGet(CUdevice* device, int number) {
    return number >= 0 && number < cards ? give(device, number) : invalidValue;
}

DRIVER_FUNCTION cuDeviceGetName(char* name, int room, CUdevice) {
    std::snprintf(name, static_cast<std::size_t>(room), "the kernels on the host, a test aid");
    return CUDA_SUCCESS;
}

DRIVER_FUNCTION cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice) {
    return give(bytes, cardBytes);
}

DRIVER_FUNCTION cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    // Work is shared out as on an H100.
    return give(value, attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT       ? 132
                       : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 6
                                                                                   : 1);
}

DRIVER_FUNCTION cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    static CUctx_st primaries[cards]{{0}, {1}};
    return give(context, &primaries[device]);
}

DRIVER_FUNCTION cuDevicePrimaryCtxRelease_v2(CUdevice) {
    return CUDA_SUCCESS;
}

DRIVER_FUNCTION cuCtxGetCurrent(CUcontext* context) {
    return give(context, currentContext());
}

DRIVER_FUNCTION cuCtxGetDevice(CUdevice* device) {
    return inContext([&] { return give(device, currentContext()->card); });
}

DRIVER_FUNCTION cuCtxPushCurrent_v2(CUcontext context) {
    contextStack.at(contextDepth++) = context;
    return CUDA_SUCCESS;
}

DRIVER_FUNCTION cuCtxPopCurrent_v2(CUcontext* context) {
    return inContext([&] {
        *context = currentContext();
        --contextDepth;
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuMemAlloc_v2(CUdeviceptr* address, std::size_t bytes) {
    void* memory = nullptr;
    const CUresult result = allocate(bytes, CU_MEMORYTYPE_DEVICE, memory);
    *address = addressOf(memory);
    return result;
}

DRIVER_FUNCTION cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) {
    return allocate(bytes, CU_MEMORYTYPE_HOST, *memory);
}

DRIVER_FUNCTION cuMemFree_v2(CUdeviceptr address) {
    return release(address, CU_MEMORYTYPE_DEVICE);
}

DRIVER_FUNCTION cuMemFreeHost(void* memory) {
    return release(addressOf(memory), CU_MEMORYTYPE_HOST);
}

DRIVER_FUNCTION cuPointerGetAttributes(unsigned count, int* attributes, void** values,
                                       CUdeviceptr address) {
    return inTurn([&] {
        const Allocation* found = allocationOf(address, 1);
        for (unsigned index = 0; found != nullptr && index < count; ++index) {
            void* value = values[index];
            const int which = attributes[index];
            const CUresult result = which == 2    ? give<unsigned>(value, found->type)
                                    : which == 3  ? give(value, address)
                                    : which == 8  ? give(value, 0U)
                                    : which == 9  ? give(value, found->card)
                                    : which == 11 ? give(value, addressOf(found->start))
                                    : which == 12 ? give(value, found->bytes)
                                                  : invalidValue;
            if (result != CUDA_SUCCESS) {
                return result;
            }
        }
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
                              CUstream stream) {
    return inContext([&] {
        char* target = bytesAt(to, bytes);
        const char* source = bytesAt(from, bytes);
        return target == nullptr || source == nullptr
                   ? invalidValue
                   : enqueue(stream, [=] { std::memcpy(target, source, bytes); });
    });
}

DRIVER_FUNCTION cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* rows, CUstream stream) {
    const CUdeviceptr to =
        rows->dstMemoryType == CU_MEMORYTYPE_HOST ? addressOf(rows->dstHost) : rows->dstDevice;
    const CUdeviceptr from =
        rows->srcMemoryType == CU_MEMORYTYPE_HOST ? addressOf(rows->srcHost) : rows->srcDevice;
    CUresult result = CUDA_SUCCESS;
    for (std::size_t row = 0; row < rows->Height && result == CUDA_SUCCESS; ++row) {
        result = cuMemcpyAsync(to + row * rows->dstPitch, from + row * rows->srcPitch,
                               rows->WidthInBytes, stream);
    }
    return result;
}

DRIVER_FUNCTION cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t bytes,
                                CUstream stream) {
    return inContext([&] {
        char* target = bytesAt(address, bytes);
        return target == nullptr ? invalidValue
                                 : enqueue(stream, [=] { std::memset(target, value, bytes); });
    });
}

DRIVER_FUNCTION cuModuleLoadData(CUmodule* module, const void* ptx) {
    return inContext([&] { return give(module, new CUmod_st{static_cast<const char*>(ptx)}); });
}

DRIVER_FUNCTION cuModuleUnload(CUmodule module) {
    delete module;
    return CUDA_SUCCESS;
}

/// The PTX must have the kernel too, with a job of the host's size.
DRIVER_FUNCTION cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    *function = findKernel(name);
    const bool found =
        *function != nullptr &&
        module->ptx.find(std::string(" ") + name + "_param_0[" +
                         std::to_string((*function)->jobBytes) + "]") != std::string_view::npos;
    return found ? CUDA_SUCCESS : invalidValue;
}

DRIVER_FUNCTION cuLaunchKernel(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ,
                               unsigned threads, unsigned blockY, unsigned blockZ, unsigned shared,
                               CUstream stream, void** parameters, void**) {
    if (blocks == 0 || blocks > INT32_MAX || threads != txs::cuda::blockThreads ||
        gridY * gridZ * blockY * blockZ != 1 || shared != 0) {
        return invalidValue;
    }
    const std::string job(static_cast<const char*>(parameters[0]), function->jobBytes);
    return enqueue(stream, [=] { function->run(job.data(), blocks); });
}
