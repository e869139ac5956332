#include "cuda/context.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::cuda {
namespace {

constexpr struct {
    const char* file;
    const char* text;
} embeddedPtx[]{
#include "embedded_kernels.inc"
};

#define TXS_NAME(name, Job, Memory, resident) #name,
constexpr std::array kernelNames{TXS_CUDA_KERNELS(TXS_NAME)};
#undef TXS_NAME

/// All zeros for an address that the driver does not know.
struct Allocation {
    unsigned type = 0;
    CUdeviceptr addressInKernels = 0;
    unsigned managed = 0;
    int card = 0;
    CUdeviceptr start = 0;
    std::size_t bytes = 0;

    [[nodiscard]] bool onDevice() const { return type == CU_MEMORYTYPE_DEVICE || managed != 0; }
};

Allocation allocationAt(const Driver& driver, CUdeviceptr address) {
    Allocation found;
    // CU_POINTER_ATTRIBUTE_MEMORY_TYPE, DEVICE_POINTER, IS_MANAGED, DEVICE_ORDINAL,
    // RANGE_START_ADDR and RANGE_SIZE.
    std::array attributes{2, 3, 8, 9, 11, 12};
    std::array<void*, 6> values{&found.type,    &found.addressInKernels,
                                &found.managed, &found.card,
                                &found.start,   &found.bytes};
    const CUresult result = driver.cuPointerGetAttributes(
        static_cast<unsigned>(values.size()), attributes.data(), values.data(), address);
    if (constexpr int invalidValue = 1; static_cast<int>(result) == invalidValue) {
        return {};
    }
    driver.check(result, "asking about a pointer");
    return found;
}

} // namespace

Context::Context(const Driver& driver, Card card) : driver_(driver), card_(std::move(card)) {
    if (!card_.obstacle.empty()) {
        throw DeviceError(card_.obstacle + "; use another card, or the CPU");
    }
}

std::shared_ptr<const Context> Context::primary(const Driver& driver, int number) {
    std::shared_ptr<Context> context(new Context(driver, driver.card(number)));
    driver.check(driver.cuDevicePrimaryCtxRetain(&context->handle_, context->card_.handle),
                 "opening the card");
    context->retained_ = true;
    context->loadKernels();
    return context;
}

std::shared_ptr<const Context> Context::current(const Driver& driver) {
    constexpr std::string_view doing = "finding the current context";
    CUcontext handle = nullptr;
    driver.check(driver.cuCtxGetCurrent(&handle), doing);
    if (handle == nullptr) {
        throw Error(
            "no CUDA context is current on this thread; make one current, or name a device");
    }
    CUdevice wanted = 0;
    driver.check(driver.cuCtxGetDevice(&wanted), doing);
    Card card = driver.card(0);
    while (card.handle != wanted) {
        card = driver.card(card.number + 1);
    }
    std::shared_ptr<Context> context(new Context(driver, std::move(card)));
    context->handle_ = handle;
    context->loadKernels();
    return context;
}

// All at once, since loading a kernel may wait for the whole context.
void Context::loadKernels() {
    const Entered entered(*this);
    CUmodule module = nullptr;
    driver_.check(driver_.cuModuleLoadData(&module, embeddedPtx[0].text), "compiling the kernels");
    module_ = module;
    for (std::size_t index = 0; index < functions_.size(); ++index) {
        driver_.check(driver_.cuModuleGetFunction(&functions_[index], module_, kernelNames[index]),
                      "loading a kernel");
    }
}

Context::~Context() {
    if (module_ != nullptr) {
        release([&] { driver_.cuModuleUnload(module_); });
    }
    if (retained_) {
        driver_.cuDevicePrimaryCtxRelease_v2(card_.handle);
    }
}

Context::Entered::Entered(const Context& context) {
    const Driver& driver = context.driver_;
    CUcontext current = nullptr;
    if (driver.cuCtxGetCurrent(&current) != CUDA_SUCCESS || current != context.handle_) {
        driver.check(driver.cuCtxPushCurrent_v2(context.handle_), "entering the context");
        pushedOn_ = &driver;
    }
}

Context::Entered::~Entered() {
    if (CUcontext popped = nullptr; pushedOn_ != nullptr) {
        pushedOn_->cuCtxPopCurrent_v2(&popped);
    }
}

void Context::requireDeviceMemory(const void* memory, std::size_t bytes,
                                  std::string_view what) const {
    const Entered entered(*this);
    // A growing allocator maps one range in several pieces.
    for (std::size_t checked = 0; checked < bytes;) {
        const CUdeviceptr address = addressOf(memory) + checked;
        const Allocation found = allocationAt(driver_, address);
        if (!found.onDevice()) {
            throw Error(
                checked == 0
                    ? fmt::format("{} is not in CUDA device memory; copy it to the card, or "
                                  "use the CPU",
                                  what)
                    : fmt::format("{} needs {} bytes, and its allocation ends after {}; "
                                  "check its size and strides",
                                  what, bytes, checked));
        }
        if (found.managed == 0 && found.card != card_.number) {
            throw Error(fmt::format("{} is on CUDA device {}, and the work is on device {}; use "
                                    "one device for both",
                                    what, found.card, card_.number));
        }
        if (found.addressInKernels == 0) {
            throw Error(fmt::format("{} cannot be reached from this CUDA context; work in the "
                                    "context that allocated it",
                                    what));
        }
        const CUdeviceptr end = found.start + found.bytes;
        checked = end > address ? checked + (end - address) : bytes;
    }
}

int cardHolding(const Driver& driver, const void* memory) {
    const Allocation found = allocationAt(driver, addressOf(memory));
    if (!found.onDevice()) {
        throw Error("it is not in CUDA device memory; copy it to the card, or use the CPU");
    }
    return found.card;
}

void Context::requireOwnStream(CUstream stream) const {
    const Entered entered(*this);
    CUcontext owner = nullptr;
    driver_.check(driver_.cuStreamGetCtx(stream, &owner), "asking about the stream");
    if (owner != handle_) {
        throw Error("the stream belongs to another CUDA context or device; give one of this one's");
    }
}

} // namespace txs::cuda
