#include "cuda/pools.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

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

void MemoryPool::free(const Block& block) const {
    if (place_ == Place::Pinned) {
        context_->driver().cuMemFreeHost(block.memory);
    } else {
        context_->driver().cuMemFree_v2(addressOf(block.memory));
    }
}

// A consumer's stream may be unknown or destroyed, so nothing less will do.
void MemoryPool::waitForContext() const {
    context_->driver().check(context_->driver().cuCtxSynchronize(), "waiting for the card");
}

// A loop over large frames still finds its memory waiting.
std::size_t MemoryPool::idleLimit() const {
    // A queue may hand back 128 MiB of pinned memory at once.
    const std::size_t least = std::size_t{place_ == Place::Pinned ? 256U : 128U} << 20;
    return std::max(least, 2 * std::ranges::max(recentSizes_));
}

/// The smallest that fits, and of those the latest, so that the others grow old.
std::optional<MemoryPool::Block> MemoryPool::takeIdle(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    auto best = idle_.rend();
    for (auto block = idle_.rbegin(); block != idle_.rend(); ++block) {
        if (!block->exported && block->bytes >= bytes && block->bytes <= 2 * bytes &&
            (best == idle_.rend() || block->bytes < best->bytes)) {
            best = block;
            if (block->bytes == bytes) {
                break;
            }
        }
    }
    if (best == idle_.rend()) {
        return std::nullopt;
    }
    const Block found = *best;
    idle_.erase(std::prev(best.base()));
    idleBytes_ -= found.bytes;
    return found;
}

void MemoryPool::takeBack(Byte* memory) {
    const std::lock_guard lock(mutex_);
    const Block block = lent_.extract(memory).mapped();
    idle_.push_back(block);
    idleBytes_ += block.bytes;
    idleExported_ += block.exported ? 1 : 0;
}

void MemoryPool::markExported(const void* memory) {
    const std::lock_guard lock(mutex_);
    if (const auto after = lent_.upper_bound(memory); after != lent_.begin()) {
        Block& block = std::prev(after)->second;
        block.exported |= addressOf(memory) - addressOf(block.memory) < block.bytes;
    }
}

/// One wait serves many blocks, so that a loop of exports seldom blocks.
void MemoryPool::settleExported() {
    constexpr std::size_t mostExported = 64;
    std::unique_lock lock(mutex_);
    if (idleExported_ == 0 || (idleExported_ < mostExported && idleBytes_ <= idleLimit())) {
        return;
    }
    // One that comes back during the wait may have later work.
    const std::size_t settled = idle_.size();
    lock.unlock();
    waitForContext();
    lock.lock();
    for (Block& block : std::span(idle_).first(settled)) {
        idleExported_ -= std::exchange(block.exported, false) ? 1U : 0U;
    }
}

void MemoryPool::freeIdleOver(std::size_t kept) {
    std::unique_lock lock(mutex_);
    std::size_t oldest = 0;
    for (std::size_t left = idleBytes_; left > kept; ++oldest) {
        left -= idle_[oldest].bytes;
    }
    if (oldest == 0) {
        return;
    }
    lock.unlock();
    waitForContext();
    lock.lock();
    for (const Block& block : std::span(idle_).first(oldest)) {
        free(block);
        idleBytes_ -= block.bytes;
        idleExported_ -= block.exported ? 1 : 0;
    }
    idle_.erase(idle_.begin(), idle_.begin() + static_cast<std::ptrdiff_t>(oldest));
}

Loan MemoryPool::borrow(std::size_t bytes) {
    if (bytes > SIZE_MAX / 4) {
        throw OutOfMemory(fmt::format("no card has {} bytes of memory; ask for less", bytes));
    }
    // Sizes that vary a little share blocks.
    const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 4096);
    const std::size_t size = std::max(divideRoundingUp(bytes, step) * step, step);
    std::optional<Block> block = takeIdle(size);
    if (!block) {
        settleExported();
        block = takeIdle(size);
    }
    if (!block) {
        block = {allocate(size), size};
    }
    recentSizes_[borrows_++ % recentSizes_.size()] = block->bytes;
    std::unique_lock lock(mutex_);
    lent_.emplace(block->memory, *block);
    const bool tooMuchIdle = idleBytes_ > idleLimit();
    lock.unlock();
    Loan loan(block->memory, [pool = shared_from_this()](Byte* memory) { pool->takeBack(memory); });
    if (tooMuchIdle) {
        // Well under, so that the next call need not wait too.
        freeIdleOver(idleLimit() / 4 * 3);
    }
    return loan;
}

MemoryPool::~MemoryPool() {
    if (!idle_.empty()) {
        context_->release([&] {
            // The queue has waited for its own work.
            if (idleExported_ > 0) {
                context_->driver().cuCtxSynchronize();
            }
            std::ranges::for_each(idle_, [&](const Block& block) { free(block); });
        });
    }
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
