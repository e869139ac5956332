#include "cuda/pools.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::cuda {

Byte* MemoryPool::allocate(std::size_t bytes) const {
    const Driver& driver = context_->driver();
    if (place_ == Place::Pinned) {
        constexpr unsigned mappedForKernels = 2;
        void* memory = nullptr;
        driver.check(driver.cuMemHostAlloc(&memory, bytes, mappedForKernels),
                     fmt::format("pinning {} bytes of the host's memory", bytes));
        return static_cast<Byte*>(memory);
    }
    CUdeviceptr address = 0;
    driver.check(driver.cuMemAlloc_v2(&address, bytes), fmt::format("allocating {} bytes", bytes));
    return reinterpret_cast<Byte*>(address); // NOLINT(performance-no-int-to-ptr)
}

Loan MemoryPool::borrow(std::size_t bytes) {
    if (bytes > SIZE_MAX / 4) {
        throw OutOfMemory(fmt::format("no card has {} bytes of memory; ask for less", bytes));
    }
    // Sizes that vary a little share blocks.
    const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 4096);
    std::size_t size = std::max(divideRoundingUp(bytes, step) * step, step);
    Byte* memory = nullptr;
    {
        const std::lock_guard lock(mutex_);
        if (const auto found = idle_.lower_bound(size);
            found != idle_.end() && found->first <= 2 * size) {
            size = found->first;
            memory = found->second;
            idle_.erase(found);
        }
    }
    return {memory != nullptr ? memory : allocate(size),
            [pool = shared_from_this(), size](Byte* returned) {
                const std::lock_guard lock(pool->mutex_);
                pool->idle_.emplace(size, returned);
            }};
}

void MemoryPool::freeIdle() noexcept {
    const std::lock_guard lock(mutex_);
    context_->release([&] {
        for (const auto& [size, memory] : idle_) {
            if (place_ == Place::Pinned) {
                context_->driver().cuMemFreeHost(memory);
            } else {
                context_->driver().cuMemFree_v2(addressOf(memory));
            }
        }
    });
    idle_.clear();
}

EventPool::~EventPool() {
    context_->release([&] {
        for (CUevent event : idle_) {
            context_->driver().cuEventDestroy_v2(event);
        }
    });
}

Event EventPool::borrow() {
    CUevent event = nullptr;
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
        event = idle_.back();
        idle_.pop_back();
    }
    if (event == nullptr) {
        const Driver& driver = context_->driver();
        driver.check(driver.cuEventCreate(&event, flags_), "making an event");
    }
    return {event, [pool = shared_from_this()](CUevent returned) {
                const std::lock_guard lock(pool->mutex_);
                pool->idle_.push_back(returned);
            }};
}

} // namespace txs::cuda
