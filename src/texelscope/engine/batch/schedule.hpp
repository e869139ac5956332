#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/batch/batch.hpp"
#include "engine/batch/feed.hpp"

namespace txs::engine {

/// How many files or frames a worker takes at once. Workers tune it as they learn the cost.
struct Grain {
    std::atomic<std::size_t> items{1};
    std::size_t most = 4096;
};

/// An open input of several frames, which workers share.
struct Stack {
    explicit Stack(const Input& from) : input(from) {}

    /// Among the `inputs` of its pieces.
    const Input& input;
    std::unique_ptr<io::ImageFile> file{};
    Grain grain{};
    /// An earlier frame has failed, so the rest need no work.
    std::atomic<bool> abandoned{false};
};

/// A run of `inputs` or of a `stack`'s frames, and what came of them.
struct Piece {
    enum class State : std::uint8_t { Waiting, Running, Done };

    std::size_t first = 0;
    std::size_t last = 0;
    /// Pieces that were cut from one share them.
    std::shared_ptr<std::vector<Input>> inputs{};
    std::shared_ptr<Stack> stack{};
    State state = State::Waiting;
    /// Its share of the memory budget.
    std::uint64_t leased = 0;
    /// The bytes of the members that were unpacked for it.
    std::uint64_t held = 0;

    std::size_t framesDone = 0;
    std::string rows{};
    std::vector<FrameResult> results{};
    Summary summary{};
    std::vector<std::uint64_t> marks{};
    /// A stack's frames, which must be written in order.
    std::vector<Image> images{};
    std::vector<std::string> failures{};
};

/// Hands out a batch in pieces and takes them back in order. Only a window of pieces is ever
/// ahead of the consumer, and large frames share a budget, so memory stays bounded.
class Schedule {
public:
    Schedule(const Job& job, int workers);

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
    [[nodiscard]] Grain& fileGrain() { return fileGrain_; }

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
    Grain fileGrain_;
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
