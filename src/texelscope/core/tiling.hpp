#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "core/thread_pool.hpp"

namespace txs {

/// The tiles of a frame, numbered down one stripe of a few columns and then the next. A tile's
/// neighbours are then near it in time, so a small cache holds the blocks that they share.
class Tiling {
public:
    Tiling(Size frame, Size tile);
    /// For a frame that is stored in such blocks, and read with that margin around each tile. The
    /// tiles' sides are multiples of the `unit`'s or, if that is empty, of the block's.
    static Tiling suiting(Size frame, Size block, int margin, std::uint64_t mostPixels,
                          Size unit = {});

    [[nodiscard]] Size frame() const { return frame_; }
    [[nodiscard]] std::size_t count() const;
    [[nodiscard]] Rect at(std::size_t index) const;
    /// Those that the area touches.
    [[nodiscard]] std::vector<std::size_t> over(const Rect& area) const;

private:
    Size frame_;
    Size tile_;
    int columns_;
    int rows_;
};

/// Calls `make(index, scratch)` for 0..count-1 on the pool, and gives the results to `take` in
/// order, some at a time. Each thread keeps its Scratch.
template <typename Scratch, typename Make, typename Take>
void makeInWaves(ThreadPool& pool, std::size_t count, Make make, Take take) {
    const auto threads = static_cast<std::size_t>(pool.threads());
    const std::size_t wave = std::max<std::size_t>(16, 2 * threads);
    std::vector<Scratch> scratch(std::min(threads, count));
    for (std::size_t first = 0; first < count; first += wave) {
        std::vector<std::invoke_result_t<Make, std::size_t, Scratch&>> made(
            std::min(wave, count - first));
        std::atomic<std::size_t> next = 0;
        pool.forEach(std::min(scratch.size(), made.size()), [&](std::size_t lane) {
            for (std::size_t at = next++; at < made.size(); at = next++) {
                made[at] = make(first + at, scratch[lane]);
            }
        });
        take(std::span(made));
    }
}

} // namespace txs
