#include <atomic>
#include <latch>
#include <thread>

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/thread_pool.hpp"

namespace txs {
namespace {

TEST(ThreadPool, RunsEachTaskOnce) {
    ThreadPool pool(4);
    for (std::size_t count = 0; count < 200; ++count) {
        std::vector<int> runs(count);
        pool.forEach(count, [&](std::size_t index) { ++runs[index]; });
        ASSERT_EQ(runs, std::vector<int>(count, 1));
    }
}

TEST(ThreadPool, UsesAsManyThreadsAsItWasGiven) {
    ThreadPool pool(3);
    std::latch together(3);
    pool.forEach(3, [&](std::size_t) { together.arrive_and_wait(); });
    EXPECT_EQ(pool.threads(), 3);
    EXPECT_EQ(ThreadPool().threads(), ThreadPool::availableCores());
}

TEST(ThreadPool, WithOneThreadStaysOnTheCaller) {
    ThreadPool pool(1);
    const auto caller = std::this_thread::get_id();
    pool.forEach(50, [&](std::size_t) { EXPECT_EQ(std::this_thread::get_id(), caller); });
}

TEST(ThreadPool, RethrowsAndWorksOn) {
    ThreadPool pool(3);
    EXPECT_THROW(pool.forEach(100, [](std::size_t) { throw Error("no"); }), Error);
    std::atomic<int> runs = 0;
    pool.forEach(100, [&](std::size_t) { ++runs; });
    EXPECT_EQ(runs, 100);
}

TEST(ThreadPool, MayBeCalledFromItsOwnTasksAndFromOtherThreads) {
    ThreadPool pool(3);
    std::atomic<int> runs = 0;
    const auto nested = [&] {
        pool.forEach(30, [&](std::size_t) { pool.forEach(30, [&](std::size_t) { ++runs; }); });
    };
    std::thread other(nested);
    nested();
    other.join();
    EXPECT_EQ(runs, 1800);
}

} // namespace
} // namespace txs
