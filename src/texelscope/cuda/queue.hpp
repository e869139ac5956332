#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "core/timeline.hpp"
#include "cuda/pools.hpp"

namespace txs::cuda {

/// The end of a turn. Any thread may ask, for as long as it lives.
class Fence {
public:
    Fence() = default;
    Fence(std::shared_ptr<const Context> context, Event event)
        : context_(std::move(context)), event_(std::move(event)) {}

    [[nodiscard]] bool passed() const;
    void wait() const;

private:
    std::shared_ptr<const Context> context_;
    Event event_;
};

/// Puts work on a stream, in turns. Any thread may take one.
///
/// Turns run in their order, even across a change of stream. So device memory may be lent again as
/// soon as it is dropped, unless it was exported. The host writes pinned memory out of that order,
/// so a turn keeps what it uses until its fence has passed.
class Queue {
public:
    /// On a stream of its own, or else the caller's.
    Queue(std::shared_ptr<const Context> context, std::optional<CUstream> stream,
          Timeline* timeline);
    /// Waits for its own work.
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    class Turn {
    public:
        /// Keeps pinned memory from being lent again until this turn is done.
        void hold(Loan pinned, std::size_t bytes);
        /// Each is device or pinned memory.
        void copy(Byte* to, const Byte* from, std::size_t bytes);
        /// Between the two kinds.
        void copyRows(const CUDA_MEMCPY2D& rows);
        void set(Byte* memory, Byte value, std::size_t bytes);
        /// The job is copied at once.
        template <typename Job> void launch(Kernel kernel, std::uint64_t blocks, const Job& job) {
            launch(queue_.context_->function(kernel), blocks, job);
        }
        template <typename Job>
        void launch(CUfunction kernel, std::uint64_t blocks, const Job& job) {
            static_assert(sizeof(Job) <= 4096, "the most that a kernel can be given");
            launchWith(kernel, blocks, &job);
        }

    private:
        friend class Queue;
        explicit Turn(const Queue& queue) : queue_(queue) {}
        void launchWith(CUfunction kernel, std::uint64_t blocks, const void* job);

        const Queue& queue_;
        std::vector<Loan> held_;
        std::size_t heldBytes_ = 0;
    };

    struct Stage {
        StageKind kind;
        std::string_view detail{};
        std::uint64_t bytes = 0;
    };

    /// `work` only queues: its memory is borrowed beforehand, and dropped afterwards.
    Fence run(const Stage& stage, const std::function<void(Turn&)>& work);

    /// A kernel that is compiled on first use, as a stage of its own. Ask for it before the turn.
    CUfunction load(std::string_view unit, const std::string& name);

    Loan borrow(std::size_t bytes) { return borrowFrom(*deviceMemory_, bytes); }
    Loan borrowPinned(std::size_t bytes) { return borrowFrom(*pinnedMemory_, bytes); }

    /// Call it for a loan that leaves for a stream that the queue does not follow, with any address
    /// in it. Once dropped, it is not lent again until the whole context has been waited for.
    void markExported(const void* memory) { deviceMemory_->markExported(memory); }
    /// Frees the memory that is kept for later turns. It waits for the whole context.
    void freeIdle();

    /// The caller keeps the stream alive until the next change, or until it takes no more turns.
    void setStream(CUstream stream);
    /// Moves to a stream that lives as long as the queue, and gives that.
    CUstream useOwnStream();
    /// Makes later turns wait for that stream's work so far.
    void follow(CUstream other);
    /// Makes later work on that stream wait for every turn so far.
    void precede(CUstream other);
    /// Records the stages that are done, and never waits.
    void poll();
    /// Waits for every turn so far.
    void finish();

    [[nodiscard]] const std::shared_ptr<const Context>& context() const { return context_; }

private:
    struct Flight {
        Event start, end;
        StageEvent stage;
        std::vector<Loan> held;
        std::size_t heldBytes = 0;
    };

    Loan borrowFrom(MemoryPool& pool, std::size_t bytes);
    void refuseCapture(CUstream stream) const;
    void prepareStream();
    void retireFirst();
    void retirePassed();
    void waitForLast();

    std::shared_ptr<const Context> context_;
    const Driver& driver_;
    Timeline* timeline_;
    std::shared_ptr<MemoryPool> deviceMemory_, pinnedMemory_;
    std::shared_ptr<EventPool> events_;

    std::mutex mutex_;
    CUstream ownStream_ = nullptr;
    CUstream stream_ = nullptr;
    bool streamChanged_ = false;
    Event last_;
    /// The turns that hold memory or are timed.
    std::deque<Flight> flights_;
    std::size_t heldBytes_ = 0;
};

} // namespace txs::cuda
