// Contexts, streams and pools, under the stand-in for the driver.

#include <random>
#include <thread>

#include "on_queue.hpp"

namespace txs::test {
namespace {

using cuda::Loan;
using cuda::Queue;

class CudaQueue : public OnQueue {
protected:
    /// A loan whose first byte will have that value.
    Loan result(unsigned char value, std::size_t bytes = 100) {
        Loan loan = queue->borrow(bytes);
        queue->run({StageKind::Fill}, [&](Queue::Turn& turn) { turn.set(loan.get(), value, 1); });
        return loan;
    }

    int firstByteOf(const void* memory) {
        unsigned char* byte = newBytes();
        queue
            ->run({StageKind::Download},
                  [&](Queue::Turn& turn) {
                      turn.copy(byte, static_cast<const unsigned char*>(memory), 1);
                  })
            .wait();
        return *byte;
    }
};

TEST_F(CudaQueue, FindsAPointersCardWithNoContext) {
    const Loan memory = queue->borrow(100);
    withNoContext([&] {
        EXPECT_EQ(cuda::cardHolding(driver(), memory.get() + 50), 0);
        EXPECT_THAT([&] { cuda::cardHolding(driver(), &memory); }, isRefusedWith("not in CUDA"));
    });
}

TEST_F(CudaQueue, RefusesAViewPastTheMappedPartOfAReservedRange) {
    unsigned char* range = reserve(64 * mebibyte, 2 * mebibyte);
    const auto require = [&](std::size_t offset, std::size_t bytes) {
        return [=, this] { queue->context()->requireDeviceMemory(range + offset, bytes, "it"); };
    };
    EXPECT_NO_THROW(require(100, 2 * mebibyte - 100)());
    EXPECT_THAT(require(100, 2 * mebibyte - 99), isRefusedWith("its allocation ends"));
    EXPECT_THAT(require(2 * mebibyte, 1), isRefusedWith("not in CUDA device memory"));
    map(range + 2 * mebibyte, 2 * mebibyte);
    EXPECT_NO_THROW(require(0, 4 * mebibyte)());
    unreserve(range, 64 * mebibyte);
}

TEST_F(CudaQueue, RefusesAnotherContextsMemoryOnTheSameCard) {
    CUcontext other = nullptr;
    must(call("cuCtxCreate_v2", &other, 0U, CUdevice{0}));
    void* memory = nullptr;
    must(driver().cuMemAlloc_v2(reinterpret_cast<CUdeviceptr*>(&memory), 8));
    EXPECT_THAT([&] { queue->context()->requireDeviceMemory(memory, 8, "it"); },
                isRefusedWith("cannot be reached"));
    must(call("cuCtxDestroy_v2", other));
}

TEST_F(CudaQueue, LoadsTheKernelsOnceForEachCard) {
    const std::size_t before = counts().modulesLoaded;
    const Queue second(cuda::Context::primary(driver(), 0), newStream(), nullptr);
    const Queue third(cuda::Context::current(driver()), newStream(), nullptr);
    EXPECT_EQ(counts().modulesLoaded, before);
    const auto otherCard = cuda::Context::primary(driver(), 1);
    EXPECT_EQ(counts().modulesLoaded, before + 1);
}

TEST_F(CudaQueue, FollowsAnotherStreamWithoutBlocking) {
    unsigned char* byte = newBytes();
    CUstream producer = newStream();
    must(set(byte, 7, producer));
    queue->follow(producer);
    must(driver().cuStreamDestroy_v2(producer));
    EXPECT_EQ(*byte, 0);
    queue->setStream(newStream());
    EXPECT_EQ(firstByteOf(byte), 7);
}

TEST_F(CudaQueue, CarriesOnInItsOwnStreamAfterTheCallersHasGone) {
    CUstream theirs = newStream();
    queue->setStream(theirs);
    const Loan made = result(9);
    must(driver().cuStreamDestroy_v2(theirs));
    EXPECT_NE(queue->useOwnStream(), theirs);
    EXPECT_EQ(firstByteOf(made.get()), 9);
}

TEST_F(CudaQueue, KeepsItsOrderAmongThreadsOnTheirDefaultStreams) {
    queue->setStream(perThreadStream);
    const Loan made = result(3);
    std::jthread([&] {
        const cuda::Context::Entered entered(*queue->context());
        EXPECT_EQ(firstByteOf(made.get()), 3);
    }).join();
}

TEST_F(CudaQueue, NeverLendsAnExportedResultBeforeItsConsumerIsDone) {
    constexpr int results = 250;
    unsigned char* seen = newBytes(results);
    const std::size_t before = counts().allocations;
    for (int index = 0; index < results; ++index) {
        const Loan made = result(static_cast<unsigned char>(index));
        CUstream consumer = newStream();
        queue->precede(consumer);
        queue->markExported(made.get() + 8);
        copy(seen + index, made.get(), consumer);
        must(driver().cuStreamDestroy_v2(consumer));
        queue->finish();
        if (index == 50) {
            EXPECT_EQ(seen[index - 1], 0) << "it waited for a consumer, with memory to spare";
        }
    }
    EXPECT_LE(counts().allocations - before, 64U);
    // Its memory outlasts the consumers too.
    queue.reset();
    for (int index = 0; index < results; ++index) {
        EXPECT_EQ(seen[index], index);
    }
}

TEST_F(CudaQueue, CapsIdleMemoryAndFreesItWhenAsked) {
    const std::size_t before = counts().allocatedBytes;
    std::mt19937 random(1);
    for (unsigned turn = 0; turn < 300; ++turn) {
        const std::size_t planes = turn < 100 ? turn + 1 : random() % 100 + 1;
        const Loan made = result(1, planes * 640 * 640);
        if (turn >= 200) {
            queue->markExported(made.get());
        }
        // What is lent may be twice what was asked for.
        ASSERT_LE(counts().allocatedBytes - before, (128 + 80) * mebibyte);
    }
    const Loan kept = result(5);
    queue->borrowPinned(mebibyte);
    queue->freeIdle();
    EXPECT_EQ(counts().allocatedBytes - before, 4096U);
    EXPECT_EQ(firstByteOf(kept.get()), 5);
}

TEST_F(CudaQueue, KeepsWhatALoopOverLargeFramesNeedsOnlyWhileItLasts) {
    const std::size_t bytesBefore = counts().allocatedBytes;
    const auto loop = [&] {
        for (int turn = 0; turn < 20; ++turn) {
            const Loan frame = result(1, 200 * mebibyte);
            const Loan copy = result(1, 200 * mebibyte);
            result(1);
        }
    };
    loop();
    const std::size_t before = counts().allocations;
    loop();
    EXPECT_EQ(counts().allocations, before);
    for (int turn = 0; turn < 40; ++turn) {
        result(1);
    }
    EXPECT_LT(counts().allocatedBytes - bytesBefore, mebibyte);
}

TEST_F(CudaQueue, GivesUpExportedMemoryWhenTheCardIsFull) {
    unsigned char* seen = newBytes();
    {
        const Loan made = result(4, 600 * mebibyte);
        CUstream consumer = newStream();
        queue->precede(consumer);
        queue->markExported(made.get());
        copy(seen, made.get(), consumer);
    }
    EXPECT_EQ(firstByteOf(result(8, 600 * mebibyte).get()), 8);
    EXPECT_EQ(*seen, 4);
}

} // namespace
} // namespace txs::test
