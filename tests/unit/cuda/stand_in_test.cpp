// The stand-in for the driver promises no more than cuda.h does.

#include "stand_in.hpp"

#include <array>
#include <thread>

namespace txs::test {
namespace {

TEST_F(StandIn, DoesAStreamsWorkOnlyWhenSomethingWaitsForIt) {
    unsigned char* byte = newBytes();
    CUstream stream = newStream();
    must(set(byte, 1, stream));
    waitFor(newStream());
    waitFor(legacyStream);
    EXPECT_EQ(*byte, 0);
    must(driver().cuStreamDestroy_v2(stream));
    EXPECT_EQ(*byte, 0);
    must(driver().cuCtxSynchronize());
    EXPECT_EQ(*byte, 1);
}

TEST_F(StandIn, GivesEachThreadADefaultStreamOfItsOwn) {
    unsigned char* byte = newBytes();
    must(set(byte, 1, perThreadStream));
    std::jthread([&] {
        must(driver().cuCtxPushCurrent_v2(primary));
        waitFor(perThreadStream);
    }).join();
    waitFor(newStream(0));
    EXPECT_EQ(*byte, 0);
    waitFor(perThreadStream);
    EXPECT_EQ(*byte, 1);
}

TEST_F(StandIn, OrdersTheLegacyStreamWithBlockingStreamsAlone) {
    for (const auto& [other, joined] :
         {std::pair{newStream(0), 1}, {perThreadStream, 1}, {nullptr, 1}, {newStream(), 0}}) {
        for (const auto& [first, second] :
             {std::pair{other, legacyStream}, {legacyStream, other}}) {
            unsigned char* bytes = newBytes(2);
            must(set(bytes, 1, first));
            copy(bytes + 1, bytes, second);
            waitFor(second);
            EXPECT_EQ(bytes[1], joined);
        }
    }
}

TEST_F(StandIn, RefusesWhatNeedsAContextWhenThereIsNone) {
    unsigned char* byte = newBytes();
    CUstream stream = newStream();
    CUevent event = nullptr;
    must(driver().cuEventCreate(&event, 0));
    withNoContext([&] {
        const std::size_t before = counts().refusals;
        CUdeviceptr address = 0;
        std::array<void*, 1> values{&address};
        int devicePointer = 3;
        int rangeStart = 11;
        const std::vector<int> results{
            driver().cuPointerGetAttributes(1, &devicePointer, values.data(), addressOf(byte)),
            driver().cuMemAlloc_v2(&address, 1),
            driver().cuMemFreeHost(byte),
            set(byte, 1, stream),
            driver().cuStreamDestroy_v2(stream),
            driver().cuEventRecord(event, stream),
            driver().cuEventDestroy_v2(event),
            driver().cuCtxSynchronize()};
        EXPECT_THAT(results, testing::Each(invalidContext));
        EXPECT_EQ(counts().refusals - before, results.size());
        must(driver().cuPointerGetAttributes(1, &rangeStart, values.data(), addressOf(byte)));
        EXPECT_EQ(address, addressOf(byte));
    });
}

TEST_F(StandIn, RefusesDeadHandles) {
    unsigned char* byte = newBytes();
    CUstream stream = newStream();
    CUevent event = nullptr;
    CUevent deadEvent = nullptr;
    must(driver().cuEventCreate(&event, 0));
    must(driver().cuEventCreate(&deadEvent, 0));
    must(driver().cuEventDestroy_v2(deadEvent));
    must(driver().cuStreamDestroy_v2(stream));
    CUcontext owner = nullptr;
    int capturing = 0;
    EXPECT_THAT(
        (std::vector<int>{
            set(byte, 1, stream), driver().cuStreamGetCtx(stream, &owner),
            driver().cuStreamIsCapturing(stream, &capturing),
            driver().cuStreamWaitEvent(stream, event, 0), driver().cuEventRecord(event, stream),
            driver().cuStreamDestroy_v2(stream), driver().cuStreamWaitEvent(nullptr, deadEvent, 0),
            driver().cuEventRecord(deadEvent, nullptr), driver().cuEventQuery(deadEvent),
            driver().cuEventDestroy_v2(deadEvent)}),
        testing::Each(invalidHandle));
    must(driver().cuMemFreeHost(byte));
    EXPECT_EQ(int{driver().cuMemFreeHost(byte)}, invalidValue);
    EXPECT_EQ(set(byte, 1, nullptr), invalidValue);
}

TEST_F(StandIn, EndsAPrimaryContextWithItsLastUser) {
    CUcontext second = nullptr;
    must(driver().cuDevicePrimaryCtxRetain(&second, 1));
    must(driver().cuCtxPushCurrent_v2(second));
    CUstream stream = newStream();
    const unsigned char* byte = newBytes();
    must(driver().cuDevicePrimaryCtxRelease_v2(1));
    EXPECT_EQ(int{driver().cuCtxSynchronize()}, contextIsDestroyed);
    EXPECT_EQ(int{driver().cuDevicePrimaryCtxRelease_v2(1)}, invalidContext);

    must(driver().cuDevicePrimaryCtxRetain(&second, 1));
    EXPECT_EQ(set(byte, 1, nullptr), invalidValue);
    EXPECT_EQ(set(newBytes(), 1, stream), invalidHandle);
    must(driver().cuCtxPopCurrent_v2(&second));
    must(driver().cuDevicePrimaryCtxRelease_v2(1));
}

TEST_F(StandIn, GivesTheWholeOfAReservedRangeThoughLittleIsMapped) {
    unsigned char* range = reserve(64 * mebibyte, 2 * mebibyte);
    for (const std::size_t offset : {2 * mebibyte - 1, 2 * mebibyte}) {
        std::size_t bytes = 0;
        bool mapped = false;
        std::array attributes{12, 13};
        std::array<void*, 2> values{&bytes, &mapped};
        must(driver().cuPointerGetAttributes(2, attributes.data(), values.data(),
                                             addressOf(range + offset)));
        EXPECT_EQ(bytes, 64 * mebibyte);
        EXPECT_EQ(mapped, offset < 2 * mebibyte);
        EXPECT_EQ(set(range + offset, 1, nullptr), mapped ? success : invalidValue);
    }
    waitFor(nullptr);
    unreserve(range, 64 * mebibyte);
}

TEST_F(StandIn, RefusesToWaitOrAllocateDuringACapture) {
    CUstream stream = newStream(0);
    const unsigned char* byte = newBytes();
    must(call("cuStreamBeginCapture_v2", stream, 0));
    CUdeviceptr address = 0;
    EXPECT_THAT((std::vector<int>{driver().cuMemAlloc_v2(&address, 1), driver().cuCtxSynchronize(),
                                  set(byte, 1, legacyStream)}),
                testing::Each(notWhileCapturing));
}

} // namespace
} // namespace txs::test
