#include "cuda/driver.hpp"

#include <algorithm>
#include <array>

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::cuda {
namespace {

constexpr const char* systemLibrary = "libcuda.so.1";
constexpr int leastVersion = 11000;
constexpr int leastCapability = 61;

constexpr int resultOutOfMemory = 2;
constexpr int resultNoDevice = 100;
/// No compiler for PTX, a PTX version that is too new, and compiling switched off.
constexpr std::array resultsOfNoCompiler{221, 222, 223};
/// After these a context refuses all work: bad memory, a kernel's fault or time-out, or its end.
constexpr std::array resultsOfLoss{4, 214, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719};

template <typename Function> void lookUp(void* library, const char* symbol, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(library, symbol));
    if (function == nullptr) {
        throw DeviceError(fmt::format("the CUDA driver has no {}; update NVIDIA's driver", symbol));
    }
}

} // namespace

Driver::Driver(const std::string& library) {
    void* loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (loaded == nullptr) {
        throw DeviceError(
            fmt::format("there is no CUDA driver ({}); install NVIDIA's driver", dlerror()));
    }
    DriverGetVersion* getVersion = nullptr;
    lookUp(loaded, "cuDriverGetVersion", getVersion);
    if (getVersion(&version_) == CUDA_SUCCESS && version_ < leastVersion) {
        throw DeviceError(fmt::format("the driver is for CUDA {}, and 11.0 is needed; update "
                                      "NVIDIA's driver to release 450 or later",
                                      version()));
    }
#define TXS_LOOK_UP(symbol, Type) lookUp(loaded, #symbol, symbol);
    TXS_CUDA_FUNCTIONS(TXS_LOOK_UP)
#undef TXS_LOOK_UP
    check(cuInit(0), "starting the driver");
}

const Driver& Driver::system() {
    static const Driver driver(systemLibrary);
    return driver;
}

bool Driver::isInstalled() {
    return dlopen(systemLibrary, RTLD_NOW | RTLD_LOCAL) != nullptr;
}

void Driver::fail(CUresult result, std::string_view doing) const {
    const char* cause = nullptr;
    cuGetErrorString(result, &cause);
    const auto code = static_cast<int>(result);
    const auto message = [&](std::string_view advice) {
        return fmt::format("CUDA failed while {}: {} (error {}); {}", doing,
                           cause != nullptr ? cause : "no cause is given", code, advice);
    };
    if (code == resultOutOfMemory) {
        throw OutOfMemory(message("free some of the card's memory"));
    }
    if (std::ranges::count(resultsOfLoss, code) > 0) {
        throw DeviceLost(message("the context can do no more work, so start the program again"));
    }
    throw DeviceError(
        message(code == resultNoDevice ? "check nvidia-smi and CUDA_VISIBLE_DEVICES"
                : std::ranges::count(resultsOfNoCompiler, code) > 0
                    ? "the driver must be able to compile PTX, with libnvidia-ptxjitcompiler"
                    : "check the driver with nvidia-smi"));
}

std::string Driver::version() const {
    return fmt::format("{}.{}", version_ / 1000, version_ % 1000 / 10);
}

int Driver::countCards() const {
    int count = 0;
    check(cuDeviceGetCount(&count), "counting the cards");
    return count;
}

Card Driver::card(int number) const {
    if (const int count = countCards(); number < 0 || number >= count) {
        throw DeviceError(fmt::format("there is no CUDA device {}: the driver has {}, which "
                                      "`texelscope devices` lists",
                                      number, count));
    }
    constexpr std::string_view doing = "asking about a card";
    Card card{.number = number};
    check(cuDeviceGet(&card.handle, number), doing);
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        check(cuDeviceGetAttribute(&value, which, card.handle), doing);
        return value;
    };
    std::array<char, 256> name{};
    check(cuDeviceGetName(name.data(), static_cast<int>(name.size()) - 1, card.handle), doing);
    card.name = name.data();
    check(cuDeviceTotalMem_v2(&card.bytes, card.handle), doing);
    card.multiprocessors =
        static_cast<unsigned>(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    card.capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (card.capability < leastCapability) {
        card.obstacle = fmt::format("{} has compute capability {:.1f}, and 6.1 is needed",
                                    card.name, card.capability / 10.0);
    } else if (attribute(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING) == 0) {
        card.obstacle = card.name + " has no unified addressing";
    }
    return card;
}

} // namespace txs::cuda
