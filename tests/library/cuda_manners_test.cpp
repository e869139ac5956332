// How Cuda treats its caller's context, streams and mistakes.

#include <thread>

#include <gmock/gmock.h>

#include "cuda_card.hpp"

namespace library_test {
namespace {

auto isRefusedWith(const char* words) {
    return testing::ThrowsMessage<ts::Error>(testing::HasSubstr(words));
}

/// A rectangle of so many vertices that it must be copied to the card.
ts::Region manyCornered(int columns) {
    ts::Ring ring(500, ts::Point{0, 0});
    ring.insert(ring.end(), {{1.0 * columns, 0}, {1.0 * columns, 10}, {0, 10}});
    return ts::Region::polygon(ring, ts::FillRule::Center);
}

class CudaManners : public OnCard {
protected:
    static const txs::cuda::Driver& driver() { return txs::cuda::Driver::system(); }

    static CUcontext currentContext() {
        CUcontext context = nullptr;
        EXPECT_EQ(driver().cuCtxGetCurrent(&context), CUDA_SUCCESS);
        return context;
    }

    static void inPrimaryContext(const std::function<void()>& body) {
        CUcontext context = nullptr;
        ASSERT_EQ(driver().cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
        ASSERT_EQ(driver().cuCtxPushCurrent_v2(context), CUDA_SUCCESS);
        body();
        EXPECT_EQ(currentContext(), context);
        driver().cuCtxPopCurrent_v2(&context);
        driver().cuDevicePrimaryCtxRelease_v2(0);
    }

    static std::shared_ptr<CUstream_st> makeStream() {
        CUstream stream = nullptr;
        EXPECT_EQ(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
        return {stream, driver().cuStreamDestroy_v2};
    }

    ts::MutableCudaView putOnes() {
        return put(cv::Mat::ones(height, width, CV_8U), ts::Channels::Grey);
    }
};

TEST_F(CudaManners, WorksInTheCallersContextAndInTheOrderOfTheCallersStream) {
    EXPECT_THAT([] { ts::Cuda::inCurrentContext(); }, isRefusedWith("no CUDA context is current"));
    const ts::MutableCudaView view = putOnes();
    cuda().wait();
    EXPECT_EQ(currentContext(), nullptr);
    inPrimaryContext([&] {
        const auto stream = makeStream();
        ts::Cuda own = ts::Cuda::inCurrentContext({stream.get()});
        EXPECT_EQ(own.device(), 0);
        const auto set = [&](unsigned char value) {
            driver().cuMemsetD8Async(txs::cuda::addressOf(view.data), value, width * height,
                                     stream.get());
        };
        set(3);
        const ts::Pending<ts::Sums> sums = own.sum(view);
        set(5);
        while (!sums.ready()) {
            std::this_thread::yield();
        }
        EXPECT_EQ(sums.get()[0].integerSum, 3U * width * height);
        EXPECT_EQ(own.sum(view).get()[0].integerSum, 5U * width * height);
    });
}

TEST_F(CudaManners, KeepsItsOrderWhenTheStreamChanges) {
    const ts::MutableCudaView view = putOnes();
    inPrimaryContext([&] {
        for (int columns = 1; columns < 20; ++columns) {
            const auto first = makeStream();
            const auto second = makeStream();
            cuda().setStream(first.get());
            cuda().drawUnion(view, cuda().rasterize({manyCornered(columns)}, width, height), 1);
            cuda().setStream(second.get());
            EXPECT_EQ(cuda().sum(view).get()[0].integerSum, 10U * columns);
        }
    });
}

TEST_F(CudaManners, NeverReusesMemoryThatQueuedWorkStillNeeds) {
    const ts::MutableCudaView view = putOnes();
    std::vector<ts::Pending<std::vector<ts::Statistics>>> results;
    for (int turn = 0; turn < 200; ++turn) {
        const cv::Mat picture(height, width, CV_8U, turn);
        cuda().upload(viewOf(picture, ts::Channels::Grey), view);
        (void)cuda().sum(view);
        results.push_back(
            cuda().measure(view, cuda().rasterize({manyCornered(turn % 50)}, width, height)));
    }
    for (int turn = 199; turn >= 0; --turn) {
        EXPECT_EQ(results[turn].get()[0][0].integerSum, 10U * (turn % 50) * turn);
    }
}

TEST_F(CudaManners, AllocatesNothingInASteadyLoop) {
    auto* countAllocations = driverFunction<std::size_t()>("countAllocationsOnHost");
    if (countAllocations == nullptr) {
        GTEST_SKIP() << "only the stand-in for the driver counts its allocations";
    }
    const ts::MutableCudaView view = putOnes();
    const void* vertices = put(cv::Mat(std::vector<float>{3, 2, 33, 2, 3, 32}));
    const auto loop = [&] {
        for (int turn = 0; turn < 100; ++turn) {
            cuda().fillPoly(view, {manyCornered(turn)}, {2});
            cuda().fill(view, cuda().maskFrom(view), {1});
            (void)cuda().measure(view, cuda().rasterizeFromDevice(
                                           {vertices, ts::VertexType::F32, {3}}, width, height));
        }
    };
    loop();
    const std::size_t before = countAllocations();
    loop();
    EXPECT_EQ(countAllocations(), before);
}

TEST_F(CudaManners, RefusesWhatWouldFaultAndCarriesOn) {
    const ts::MutableCudaView view = putOnes();
    const ts::CudaMask mask = cuda().rasterize(zones(), width, height);
    const auto expectRefused = [&](const char* words,
                                   const std::function<void(ts::MutableCudaView&)>& spoil) {
        ts::MutableCudaView bad = view;
        spoil(bad);
        EXPECT_THAT([&] { cuda().fill(bad, mask, {0}); }, isRefusedWith(words));
    };
    const cv::Mat onHost = noise(CV_8U);
    expectRefused("not in CUDA device memory", [&](auto& it) { it.data = onHost.data; });
    expectRefused("is null", [](auto& it) { it.data = nullptr; });
    expectRefused("its allocation ends", [](auto& it) { it.frames = 1'000'000'000; });
    expectRefused("less than the 61 in a row", [](auto& it) { it.stride = 60; });
    expectRefused("past any memory", [](auto& it) { it.stride = std::size_t(-61); });
    expectRefused("multiples of the size", [](auto& it) {
        it.format.type = ts::SampleType::U16;
        it.stride = 123;
    });
    expectRefused("the mask is for 61x47", [](auto& it) { it.format.height = 2; });

    EXPECT_THAT([&] { cuda().allocate(std::size_t{1} << 44); }, isRefusedWith("out of memory"));
    EXPECT_THAT([&] { cuda().fill(view, mask, {256}); }, isRefusedWith("does not fit"));
    EXPECT_THAT([&] { cuda().drawInstances(view, mask); }, isRefusedWith("a frame for each of 2"));
    EXPECT_THAT(
        [&] {
            cuda().drawLabels(view, cuda().rasterize(std::vector<ts::Region>(256), width, height));
        },
        isRefusedWith("hold 255 labels"));
    EXPECT_THAT(
        [&] {
            cuda().fillPoly(view, {ts::Region::polygon({{NAN, 0}})}, {0});
        },
        isRefusedWith("past the limit"));
    EXPECT_THAT(
        [&] {
            cuda().rasterizeFromDevice({onHost.data, ts::VertexType::F32, {3}}, 9, 9);
        },
        isRefusedWith("vertices is not in CUDA device memory"));
    EXPECT_THAT(
        [&] {
            cuda().rasterizeFromDevice({view.data, ts::VertexType::F32, {3, 3}, {}, {3}}, 9, 9);
        },
        isRefusedWith("ringsInParts does not add up"));
    ts::ChannelStatistics results[2];
    EXPECT_THAT([&] { cuda().measure(view, mask, results, 1); }, isRefusedWith("room for 1"));
    EXPECT_THAT([&] { cuda().measure(view, mask, results, 2); },
                isRefusedWith("results is not in CUDA device memory"));
    EXPECT_THAT([&] { ts::Cuda::onDevice().fill(view, mask, {0}); },
                isRefusedWith("another device"));
    EXPECT_THAT([] { ts::Cuda::onDevice(99); }, isRefusedWith("no CUDA device 99"));

    EXPECT_EQ(cuda().sum(view).get()[0].integerSum, 1U * width * height);
}

TEST_F(CudaManners, RefusesAnotherCardsMemoryAndStream) {
    if (ts::Cuda::countDevices() < 2) {
        GTEST_SKIP() << "there is one card";
    }
    ts::Cuda second = ts::Cuda::onDevice(1);
    const ts::MutableCudaView view = putOnes();
    EXPECT_THAT([&] { second.sum(view); }, isRefusedWith("is on CUDA device 0"));
    inPrimaryContext([&] {
        EXPECT_THAT([&] { second.setStream(makeStream().get()); },
                    isRefusedWith("another CUDA context"));
    });
}

TEST_F(CudaManners, RefusesAStreamThatIsBeingCaptured) {
    const ts::MutableCudaView view = putOnes();
    inPrimaryContext([&] {
        const auto stream = makeStream();
        cuda().setStream(stream.get());
        ASSERT_EQ(
            driverFunction<CUresult(CUstream, int)>("cuStreamBeginCapture_v2")(stream.get(), 0),
            CUDA_SUCCESS);
        EXPECT_THAT([&] { cuda().fillPoly(view, zones(), {0}); }, isRefusedWith("graph"));
        void* graph = nullptr;
        EXPECT_EQ(
            driverFunction<CUresult(CUstream, void**)>("cuStreamEndCapture")(stream.get(), &graph),
            CUDA_SUCCESS);
        EXPECT_EQ(cuda().sum(view).get()[0].integerSum, 1U * width * height);
    });
}

TEST_F(CudaManners, AnEmptyBatchOrMaskGivesNoResults) {
    ts::MutableCudaView view = putOnes();
    const ts::CudaMask none = cuda().rasterize({}, width, height);
    EXPECT_TRUE(cuda().measure(view, none).get().empty());
    view.frames = 0;
    view.data = nullptr;
    cuda().drawInstances(view, none);
    EXPECT_TRUE(cuda().sum(view).get().empty());
}

TEST_F(CudaManners, IsSharedByThreadsAndOutlivedByWhatItReturns) {
    const ts::MutableCudaView view = putOnes();
    std::optional<ts::Cuda> own = ts::Cuda::onDevice();
    std::vector<std::optional<ts::Pending<std::vector<ts::Statistics>>>> results(4);
    {
        std::vector<std::jthread> threads;
        threads.reserve(results.size());
        for (int thread = 0; thread < 4; ++thread) {
            threads.emplace_back([&, thread] {
                for (int turn = 0; turn < 50; ++turn) {
                    results[thread] =
                        own->measure(view, own->rasterize({manyCornered(thread)}, width, height));
                }
            });
        }
    }
    own.reset();
    for (int thread = 0; thread < 4; ++thread) {
        EXPECT_EQ(results[thread]->get()[0][0].count, 10U * thread);
    }
}

TEST_F(CudaManners, NamesItsStagesWhenAsked) {
    const ts::MutableCudaView view = putOnes();
    ts::Cuda timed = ts::Cuda::onDevice(0, {.timings = true});
    timed.fillPoly(view, zones(), {0});
    (void)timed.sum(view).get();
    const auto stage = [](const char* name) {
        return testing::AllOf(testing::Field(&ts::StageTiming::name, name),
                              testing::Field(&ts::StageTiming::clock, ts::Clock::Gpu));
    };
    EXPECT_THAT(timed.takeTimings(),
                testing::ElementsAre(testing::Field(&ts::StageTiming::name, "mask snapping"),
                                     stage("fill"), stage("reduce")));
    EXPECT_TRUE(cuda().takeTimings().empty());
}

} // namespace
} // namespace library_test
