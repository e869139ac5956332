#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/tiling.hpp"
#include "finders/nuclei/grid.hpp"

namespace txs::finders {

/// The grid of a frame of any size, made a block at a time. The latest blocks are kept. Threads
/// that want the same ones share the work of making them.
class KeptCells {
public:
    struct Maker {
        /// A grid that has at least those cells.
        std::function<Grid(const Rect& block)> make{};
        /// What a thread can do for a block that another is making.
        std::function<void(const Rect& block)> help{};
    };

    /// The tiling is of cells.
    KeptCells(const Tiling& blocks, int cell, std::size_t mostBytes, Maker maker);

    /// Those of them that are in the frame.
    [[nodiscard]] Grid gridOf(const Rect& cells);

private:
    struct Block {
        Rect cells{};
        std::uint64_t lastUse = 0;
        std::mutex making{};
        std::atomic<bool> made = false;
        std::optional<Grid> grid{};
    };

    std::shared_ptr<Block> blockAt(std::size_t index);
    /// Under its lock.
    void make(Block& block) const;

    Tiling tiling_;
    int cell_;
    std::size_t mostBlocks_;
    Maker maker_;
    std::mutex mutex_;
    std::uint64_t uses_ = 0;
    std::map<std::size_t, std::shared_ptr<Block>> blocks_;
};

} // namespace txs::finders
