#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cuda/context.hpp"

// Allocating and freeing may wait for the whole card, so what is dropped is kept for the next
// call. Any thread may drop a loan, which makes no call to the driver unless it outlives all else.

namespace txs::cuda {

using Loan = std::shared_ptr<Byte>;

class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
public:
    /// Kernels can reach pinned memory too, at the same address.
    enum class Place : std::uint8_t { Device, Pinned };

    MemoryPool(std::shared_ptr<const Context> context, Place place)
        : context_(std::move(context)), place_(place) {}
    ~MemoryPool() { freeIdle(); }
    MemoryPool(const MemoryPool&) = delete;
    MemoryPool& operator=(const MemoryPool&) = delete;

    /// The context is current.
    Loan borrow(std::size_t bytes);
    /// No queued work may use any of it.
    void freeIdle() noexcept;

private:
    Byte* allocate(std::size_t bytes) const;

    std::shared_ptr<const Context> context_;
    Place place_;
    std::mutex mutex_;
    std::multimap<std::size_t, Byte*> idle_;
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
