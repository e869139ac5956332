#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "cuda/context.hpp"

// Allocating and freeing may wait for the whole card, so what is dropped is kept for the next
// call. Any thread may drop a loan, which makes no call to the driver unless it outlives all else.

namespace txs::cuda {

using Loan = std::shared_ptr<Byte>;

/// The context is current for each of its calls.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
public:
    /// Kernels can reach pinned memory too, at the same address.
    enum class Place : std::uint8_t { Device, Pinned };

    MemoryPool(std::shared_ptr<const Context> context, Place place)
        : context_(std::move(context)), place_(place) {}
    ~MemoryPool();
    MemoryPool(const MemoryPool&) = delete;
    MemoryPool& operator=(const MemoryPool&) = delete;

    /// It also frees what has been idle longest, if too much is.
    Loan borrow(std::size_t bytes);
    /// Of the loan that holds that address, if any does. Work that the pool knows nothing of may
    /// use it, so it is not lent again until the whole context has been waited for. It needs no
    /// context.
    void markExported(const void* memory);
    /// Waits for the whole context first, unless there is nothing to free.
    void freeIdle() { freeIdleOver(0); }

private:
    struct Block {
        Byte* memory = nullptr;
        std::size_t bytes = 0;
        bool exported = false;
    };

    Byte* allocate(std::size_t bytes) const;
    void free(const Block& block) const;
    void waitForContext() const;
    [[nodiscard]] std::size_t idleLimit() const;
    std::optional<Block> takeIdle(std::size_t bytes);
    void takeBack(Byte* memory);
    void settleExported();
    void freeIdleOver(std::size_t kept);

    std::shared_ptr<const Context> context_;
    Place place_;
    /// Over the loans that come back. The caller keeps all other calls apart.
    std::mutex mutex_;
    std::map<const void*, Block> lent_;
    /// In the order that they came back.
    std::vector<Block> idle_;
    std::size_t idleBytes_ = 0;
    std::size_t idleExported_ = 0;
    std::array<std::size_t, 32> recentSizes_{};
    std::size_t borrows_ = 0;
};

using Event = std::shared_ptr<CUevent_st>;

class EventPool : public std::enable_shared_from_this<EventPool> {
public:
    EventPool(std::shared_ptr<const Context> context, unsigned flags)
        : context_(std::move(context)), flags_(flags) {}
    ~EventPool();
    EventPool(const EventPool&) = delete;
    EventPool& operator=(const EventPool&) = delete;

    /// The context is current.
    Event borrow();

private:
    std::shared_ptr<const Context> context_;
    unsigned flags_;
    std::mutex mutex_;
    std::vector<CUevent> idle_;
};

} // namespace txs::cuda
