#include "cuda/context.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::cuda {
namespace {

struct PtxUnit {
    std::string_view name;
    const char* text;
};

constexpr PtxUnit embeddedPtx[]{
#include "embedded_kernels.inc"
};

#define TXS_NAME(name, Job, Memory, resident) #name,
constexpr std::array kernelNames{TXS_CUDA_KERNELS(TXS_NAME)};
#undef TXS_NAME

/// Of CUpointer_attribute, which FFmpeg's header lacks.
enum PointerAttribute : int {
    memoryType = 2,
    /// The only one that needs a current context.
    addressInKernels = 3,
    isManaged = 8,
    cardNumber = 9,
    rangeStart = 11,
    rangeBytes = 12,
    isMapped = 13
};

/// It leaves the values alone, or makes them zero, for an address that the driver does not know.
template <std::size_t Count>
void askAbout(const Driver& driver, CUdeviceptr address, std::array<int, Count> attributes,
              std::array<void*, Count> values) {
    const CUresult result =
        driver.cuPointerGetAttributes(Count, attributes.data(), values.data(), address);
    if (constexpr int invalidValue = 1; static_cast<int>(result) != invalidValue) {
        driver.check(result, "asking about a pointer");
    }
}

/// An allocation, or else a reserved range, of which a growing allocator has mapped only a part.
struct AddressRange {
    unsigned type = 0;
    unsigned managed = 0;
    unsigned mapped = 0;
    int card = 0;
    CUdeviceptr start = 0;
    std::size_t bytes = 0;

    /// At the address that was asked about.
    [[nodiscard]] bool onDevice() const {
        return (type == CU_MEMORYTYPE_DEVICE && mapped != 0) || managed != 0;
    }
};

AddressRange rangeAround(const Driver& driver, CUdeviceptr address) {
    AddressRange found;
    askAbout<6>(
        driver, address, {memoryType, isManaged, isMapped, cardNumber, rangeStart, rangeBytes},
        {&found.type, &found.managed, &found.mapped, &found.card, &found.start, &found.bytes});
    return found;
}

bool isReachedByKernels(const Driver& driver, CUdeviceptr address) {
    CUdeviceptr inKernels = 0;
    askAbout<1>(driver, address, {addressInKernels}, {&inKernels});
    return inKernels != 0;
}

std::string_view ptxOf(std::string_view unit) {
    const auto* found = std::ranges::find(embeddedPtx, unit, &PtxUnit::name);
    return found != std::end(embeddedPtx) ? found->text : std::string_view();
}

/// A unit with only one of its kernels, which call nothing and share nothing.
std::string ptxOf(std::string_view unit, const std::string& kernel) {
    constexpr std::string_view opening = ".visible .entry ";
    const std::string_view text = ptxOf(unit);
    const std::size_t start = text.find(fmt::format("{}{}(", opening, kernel));
    if (start == std::string_view::npos) {
        throw Error(fmt::format("the CUDA kernel {} is not part of this build", kernel));
    }
    return std::string(text.substr(0, text.find(opening)))
        .append(text.substr(start, text.find(opening, start + 1) - start));
}

} // namespace

/// Those of one CUDA context. The last Context that holds them is current, and unloads them.
struct Context::Modules {
    explicit Modules(const Driver& driver) : unload(driver.cuModuleUnload) {}
    ~Modules() { std::ranges::for_each(handles, unload); }
    Modules(const Modules&) = delete;
    Modules& operator=(const Modules&) = delete;

    CUmodule load(const Driver& driver, const std::string& ptx) {
        CUmodule handle = nullptr;
        driver.check(driver.cuModuleLoadData(&handle, ptx.c_str()), "compiling the kernels");
        return handles.emplace_back(handle);
    }

    tcuModuleUnload* unload;
    std::mutex mutex;
    /// The first has every Kernel.
    std::vector<CUmodule> handles;
    std::map<std::string, CUfunction> onFirstUse;
};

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

// With no cache the driver takes seconds to compile them, so a CUDA context has them once. They
// are loaded all at once, since loading a kernel may wait for the whole context.
void Context::loadKernels() {
    static std::mutex mutex;
    static std::map<CUcontext, std::weak_ptr<Modules>> known;
    const std::lock_guard lock(mutex);
    const Entered entered(*this);
    modules_ = known[handle_].lock();
    if (!modules_) {
        modules_ = std::make_shared<Modules>(driver_);
        modules_->load(driver_, std::string(ptxOf("kernels")));
        known[handle_] = modules_;
    }
    const std::lock_guard ownLock(modules_->mutex);
    for (std::size_t index = 0; index < functions_.size(); ++index) {
        driver_.check(driver_.cuModuleGetFunction(&functions_[index], modules_->handles.front(),
                                                  kernelNames[index]),
                      "loading a kernel");
    }
}

CUfunction Context::loaded(const std::string& name) const {
    const std::lock_guard lock(modules_->mutex);
    const auto found = modules_->onFirstUse.find(name);
    return found != modules_->onFirstUse.end() ? found->second : nullptr;
}

CUfunction Context::function(std::string_view unit, const std::string& name) const {
    const std::lock_guard lock(modules_->mutex);
    CUfunction& function = modules_->onFirstUse[name];
    if (function == nullptr) {
        const Entered entered(*this);
        driver_.check(driver_.cuModuleGetFunction(
                          &function, modules_->load(driver_, ptxOf(unit, name)), name.c_str()),
                      "loading a kernel");
    }
    return function;
}

Context::~Context() {
    if (modules_) {
        release([&] { modules_.reset(); });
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
    // Ranges that adjoin may hold it between them.
    for (std::size_t checked = 0; checked < bytes;) {
        const CUdeviceptr address = addressOf(memory) + checked;
        const AddressRange found = rangeAround(driver_, address);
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
        if (!isReachedByKernels(driver_, address)) {
            throw Error(fmt::format("{} cannot be reached from this CUDA context; work in the "
                                    "context that allocated it",
                                    what));
        }
        const CUdeviceptr end = found.start + found.bytes;
        checked = end > address ? checked + (end - address) : bytes;
    }
    if (bytes > 0 && !rangeAround(driver_, addressOf(memory) + bytes - 1).onDevice()) {
        throw Error(fmt::format("{} needs {} bytes, and its allocation ends before the last; check "
                                "its size and strides",
                                what, bytes));
    }
}

int cardHolding(const Driver& driver, const void* memory) {
    const AddressRange found = rangeAround(driver, addressOf(memory));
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
