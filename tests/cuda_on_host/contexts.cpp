// The cards, their contexts, and the checks that every call passes.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "counts.hpp"
#include "state.hpp"

using namespace txs::on_host;

namespace {

struct Contexts {
    std::recursive_mutex mutex;
    bool started = false;
    std::array<CUctx_st, cards> primaries{{{.card = 0}, {.card = 1}}};
    std::deque<CUctx_st> others;
    std::map<CUresult, std::string> explanations{
        {outOfMemory, "out of memory"},
        {notInitialized, "cuInit has not been called"},
        {noDevice, "no device"},
        {invalidContext, "the call needs a context, or another one"},
        {invalidHandle, "a handle is dead, or another context's"},
        {contextIsDestroyed, "the context has been destroyed"},
        {notWhileCapturing, "a graph is being captured"}};
};

// With no destructor, since a static object may use the driver after thread-local ones have gone.
thread_local std::array<CUcontext, 64> contextStack;
thread_local std::size_t contextDepth = 0;

CUresult onCard(CUdevice device, const std::function<CUresult(CUctx_st& primary)>& body) {
    return inTurn([&] {
        return device >= 0 && device < cards
                   ? body(lasting<Contexts>().primaries.at(static_cast<std::size_t>(device)))
                   : invalidDevice;
    });
}

CUresult leave(CUctx_st& context) {
    if (context.users == 0) {
        return invalidContext;
    }
    if (--context.users == 0) {
        destroyStreamsOf(&context);
        destroyModulesOf(&context);
        destroyMemoryOf(&context);
        context = {.card = context.card};
    }
    return CUDA_SUCCESS;
}

} // namespace

namespace txs::on_host {

CUcontext currentContext() {
    return contextDepth == 0 ? nullptr : contextStack.at(contextDepth - 1);
}

void explain(CUresult result, std::string text) {
    lasting<Contexts>().explanations[result] = std::move(text);
}

CUresult inTurn(const std::function<CUresult()>& body) {
    const std::lock_guard lock(lasting<Contexts>().mutex);
    const CUresult result = lasting<Contexts>().started ? body() : notInitialized;
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY && result != outOfMemory) {
        ++lasting<Counts>().refusals;
    }
    return result;
}

CUresult inContext(const std::function<CUresult()>& body) {
    return inTurn([&] {
        const CUctx_st* context = currentContext();
        if (context == nullptr || context->users == 0) {
            return context == nullptr ? invalidContext : contextIsDestroyed;
        }
        const CUresult result = context->ruined ? launchFailed : body();
        return context->ruined ? launchFailed : result;
    });
}

} // namespace txs::on_host

extern "C" __attribute__((visibility("default"))) void countsOnHost(Counts* counts) {
    const std::lock_guard lock(lasting<Contexts>().mutex);
    *counts = lasting<Counts>();
}

extern "C" __attribute__((visibility("default"))) std::size_t countAllocationsOnHost() {
    return lasting<Counts>().allocations;
}

DRIVER_FUNCTION cuDriverGetVersion(int* version) {
    const char* claimed = std::getenv("CUDA_ON_HOST_VERSION");
    return give(version, claimed != nullptr ? std::stoi(claimed) : 11000);
}

DRIVER_FUNCTION cuInit(unsigned) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    const std::lock_guard lock(lasting<Contexts>().mutex);
    if (visible != nullptr && *visible == '\0') {
        return noDevice;
    }
    lasting<Contexts>().started = true;
    return CUDA_SUCCESS;
}

DRIVER_FUNCTION cuGetErrorString(CUresult error, const char** text) {
    Contexts& contexts = lasting<Contexts>();
    const std::lock_guard lock(contexts.mutex);
    const auto found = contexts.explanations.find(error);
    return give(text, found != contexts.explanations.end() ? found->second.c_str()
                                                           : "the driver was misused");
}

DRIVER_FUNCTION cuDeviceGetCount(int* count) {
    return inTurn([&] { return give(count, cards); });
}

DRIVER_FUNCTION cuDeviceGet(CUdevice* device, int number) {
    return onCard(number, [&](CUctx_st&) { return give(device, number); });
}

DRIVER_FUNCTION cuDeviceGetName(char* name, int room, CUdevice device) {
    return onCard(device, [&](CUctx_st&) {
        std::snprintf(name, static_cast<std::size_t>(room), "the kernels on the host, a test aid");
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice device) {
    return onCard(device, [&](CUctx_st&) { return give(bytes, cardBytes); });
}

DRIVER_FUNCTION cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    // Work is shared out as on an H100.
    return onCard(device, [&](CUctx_st&) {
        return give(value, attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT       ? 132
                           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 6
                                                                                       : 1);
    });
}

DRIVER_FUNCTION cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    return onCard(device, [&](CUctx_st& primary) {
        ++primary.users;
        return give(context, &primary);
    });
}

DRIVER_FUNCTION cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    return onCard(device, leave);
}

DRIVER_FUNCTION cuCtxCreate_v2(CUcontext* context, unsigned, CUdevice device) {
    return onCard(device, [&](CUctx_st&) {
        *context = &lasting<Contexts>().others.emplace_back(CUctx_st{.card = device, .users = 1});
        contextStack.at(contextDepth++) = *context;
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuCtxDestroy_v2(CUcontext context) {
    return inTurn([&] {
        contextDepth -= context == currentContext() ? 1U : 0U;
        return leave(*context);
    });
}

DRIVER_FUNCTION cuCtxGetCurrent(CUcontext* context) {
    return inTurn([&] { return give(context, currentContext()); });
}

DRIVER_FUNCTION cuCtxGetDevice(CUdevice* device) {
    return inContext([&] { return give(device, currentContext()->card); });
}

DRIVER_FUNCTION cuCtxPushCurrent_v2(CUcontext context) {
    return inTurn([&] {
        if (context == nullptr || context->users == 0) {
            return invalidContext;
        }
        contextStack.at(contextDepth++) = context;
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuCtxPopCurrent_v2(CUcontext* context) {
    return inTurn([&] {
        return contextDepth == 0 ? invalidContext : give(context, contextStack.at(--contextDepth));
    });
}
