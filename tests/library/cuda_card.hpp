#pragma once

#include <filesystem>
#include <optional>

#include <dlfcn.h>

#include "cuda/driver.hpp"
#include "scene.hpp"
#include "support/files.hpp"

namespace library_test {

/// A Cuda on the machine's card or, with no driver, on the stand-in that runs kernels on the host.
class OnCard : public testing::Test {
protected:
    /// The library finds by name whichever is loaded.
    static void* loadDriver() {
        void* own = dlopen("libcuda.so.1", RTLD_NOW);
        const std::string standIn = txs::test::buildPath("tests/cuda_on_host/libcuda.so.1");
        return own != nullptr ? own : dlopen(standIn.c_str(), RTLD_NOW);
    }

    template <typename Function> static Function* driverFunction(const char* symbol) {
        return reinterpret_cast<Function*>(dlsym(loadDriver(), symbol));
    }

    void SetUp() override {
        const bool loaded = loadDriver() != nullptr;
        if (loaded ? driverFunction<void()>("countAllocationsOnHost") == nullptr &&
                         ts::Cuda::countDevices() == 0
                   : !std::filesystem::exists(txs::test::buildPath("CMakeCache.txt"))) {
            GTEST_SKIP() << "there is no card, and the stand-in for its driver cannot be used";
        }
        // Opening a card takes a good part of a second, unless it is open already.
        static const ts::Cuda keptOpen = ts::Cuda::onDevice();
        made_.emplace(ts::Cuda::onDevice());
    }

    ts::Cuda& cuda() { return *made_; }

    /// A copy of a matrix's bytes, which lives as long as the test.
    unsigned char* put(const cv::Mat& matrix) {
        const int bytes = static_cast<int>(matrix.total() * matrix.elemSize());
        const ts::CudaBuffer& buffer = buffers_.emplace_back(cuda().allocate(bytes));
        cuda().upload({{bytes, 1}, matrix.data}, {{bytes, 1}, buffer.data()});
        return static_cast<unsigned char*>(buffer.data());
    }

    cv::Mat fetch(const void* memory, cv::Size size, int type) {
        cv::Mat matrix(size, type);
        const int bytes = static_cast<int>(matrix.total() * matrix.elemSize());
        cuda().download({{bytes, 1}, memory}, {{bytes, 1}, matrix.data});
        return matrix;
    }

    ts::MutableCudaView put(const cv::Mat& picture, ts::Channels channels) {
        return {viewOf(picture, channels).format, put(picture)};
    }

    cv::Mat fetch(ts::CudaView view, int type) {
        return fetch(view.data, {view.format.width, view.format.height * int(view.frames)}, type);
    }

private:
    std::optional<ts::Cuda> made_;
    std::vector<ts::CudaBuffer> buffers_;
};

} // namespace library_test
