#pragma once

#include <cstring>
#include <functional>

#include <dlfcn.h>
#include <gmock/gmock.h>

#include "core/error.hpp"
#include "counts.hpp"
#include "cuda/driver.hpp"
#include "support/files.hpp"

namespace txs::test {

using cuda::addressOf;

/// As cuda.h numbers them.
enum Result {
    success = 0,
    invalidValue = 1,
    invalidContext = 201,
    invalidPtx = 218,
    invalidHandle = 400,
    contextIsDestroyed = 709,
    launchFailed = 719,
    notWhileCapturing = 900
};

inline auto isRefusedWith(const std::string& words) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

/// The stand-in for the driver, with the first card's primary context current. That ends with the
/// test, and takes with it all that the test made.
class StandIn : public testing::Test {
protected:
    static std::string path() { return buildPath("tests/cuda_on_host/libcuda.so.1"); }

    static const cuda::Driver& driver() {
        static const cuda::Driver loaded(path());
        return loaded;
    }

    /// For a function that the product does not use. The arguments have its parameters' types.
    template <typename Returned = int, typename... Arguments>
    static Returned call(const char* symbol, Arguments... arguments) {
        using Function = std::conditional_t<std::is_void_v<Returned>, void, CUresult>(Arguments...);
        static void* const library = dlopen(path().c_str(), RTLD_NOW);
        return static_cast<Returned>(
            reinterpret_cast<Function*>(dlsym(library, symbol))(arguments...));
    }

    static on_host::Counts counts() {
        on_host::Counts now;
        call<void>("countsOnHost", &now);
        return now;
    }

    static void must(int result) { ASSERT_EQ(result, success); }

    void SetUp() override {
        must(driver().cuDevicePrimaryCtxRetain(&primary, 0));
        must(driver().cuCtxPushCurrent_v2(primary));
    }

    void TearDown() override {
        must(driver().cuCtxPopCurrent_v2(&primary));
        must(driver().cuDevicePrimaryCtxRelease_v2(0));
    }

    void withNoContext(const std::function<void()>& body) {
        must(driver().cuCtxPopCurrent_v2(&primary));
        body();
        must(driver().cuCtxPushCurrent_v2(primary));
    }

    static CUstream newStream(unsigned flags = CU_STREAM_NON_BLOCKING) {
        CUstream stream = nullptr;
        must(driver().cuStreamCreate(&stream, flags));
        return stream;
    }

    /// Pinned zeros, which both a stream and the test can use.
    static unsigned char* newBytes(std::size_t bytes = 1) {
        void* memory = nullptr;
        must(driver().cuMemHostAlloc(&memory, bytes, 0));
        return static_cast<unsigned char*>(std::memset(memory, 0, bytes));
    }

    static int set(const void* byte, unsigned char value, CUstream stream) {
        return driver().cuMemsetD8Async(addressOf(byte), value, 1, stream);
    }
    static void copy(const void* to, const void* from, CUstream stream) {
        must(driver().cuMemcpyAsync(addressOf(to), addressOf(from), 1, stream));
    }
    static void waitFor(CUstream stream) { must(call("cuStreamSynchronize", stream)); }

    /// Of which only the first bytes are mapped.
    static unsigned char* reserve(std::size_t bytes, std::size_t mapped) {
        unsigned char* range = nullptr;
        must(call("cuMemAddressReserve", reinterpret_cast<CUdeviceptr*>(&range), bytes,
                  std::size_t{0}, CUdeviceptr{0}, 0ULL));
        map(range, mapped);
        return range;
    }
    static void map(const void* memory, std::size_t bytes) {
        must(call("cuMemMap", addressOf(memory), bytes, std::size_t{0}, 0ULL, 0ULL));
    }
    static void unreserve(const void* range, std::size_t bytes) {
        must(call("cuMemAddressFree", addressOf(range), bytes));
    }

    // NOLINTBEGIN(performance-no-int-to-ptr): cuda.h defines them so.
    static inline const auto legacyStream = reinterpret_cast<CUstream>(1);
    static inline const auto perThreadStream = reinterpret_cast<CUstream>(2);
    // NOLINTEND(performance-no-int-to-ptr)
    static constexpr std::size_t mebibyte = 1 << 20;

    CUcontext primary = nullptr;
};

} // namespace txs::test
