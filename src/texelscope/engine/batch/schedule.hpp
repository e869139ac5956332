#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "engine/batch/feed.hpp"
#include "engine/batch/piece.hpp"

namespace txs::engine {

/// Hands out a batch in pieces and takes them back in order. Only a window of pieces is ever
/// ahead of the consumer, and large frames share a budget, so memory stays bounded.
class Schedule {
public:
    Schedule(const Job& job, std::size_t workers);

    /// Blocks for the earliest work. Null once there is none, or after `stop`.
    Piece* take();
    /// Ends a running piece before `at`, and gives back the rest. `found` is a stack at input
    /// `at`, whose frames from `firstFrame` go before the rest.
    void cut(Piece& piece, std::size_t at, std::shared_ptr<Stack> found = {},
             std::size_t firstFrame = 0);
    void finish(Piece& piece);

    /// Blocks until the budget has room. The earliest piece never waits, whatever its size.
    /// False after `stop`.
    [[nodiscard]] bool lease(Piece& piece, std::uint64_t bytes);
    void release(Piece& piece);
    /// The part of the budget that one of the workers may keep for itself.
    [[nodiscard]] std::uint64_t workerShare() const { return budget_ / workers_; }

    /// Files and frames that are known and not yet done.
    [[nodiscard]] std::size_t unfinished() const;
    /// How many inputs a worker takes at once. Workers tune it as they learn the cost.
    [[nodiscard]] std::atomic<std::size_t>& fileGrain() { return fileGrain_; }

    /// For the consumer: the earliest piece if it is done within a short wait, or else null.
    Piece* front();
    void popFront();
    [[nodiscard]] bool empty() const;

    void stop();
    [[nodiscard]] bool stopped() const { return stopped_; }

private:
    /// Reads a new last piece from the feed, letting go of the lock meanwhile.
    Piece* takeFromFeed(std::unique_lock<std::mutex>& lock);

    Feed feed_;
    std::size_t workers_;
    std::uint64_t budget_;
    std::atomic<std::size_t> fileGrain_{1};
    std::atomic<bool> stopped_{false};

    mutable std::mutex mutex_;
    std::condition_variable forWorkers_;
    std::condition_variable forConsumer_;
    std::list<Piece> pieces_;
    std::uint64_t leased_ = 0;
    std::uint64_t held_ = 0;
    bool feeding_ = false;
};

} // namespace txs::engine
