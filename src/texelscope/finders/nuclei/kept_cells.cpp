#include "finders/nuclei/kept_cells.hpp"

#include <algorithm>
#include <utility>

namespace txs::finders {

KeptCells::KeptCells(const Tiling& blocks, int cell, std::size_t mostBytes, Maker maker)
    : tiling_(blocks), cell_(cell),
      // A tile may lie on the corners of four.
      mostBlocks_(std::max<std::size_t>(4, mostBytes / sizeof(float) /
                                               static_cast<std::size_t>(blocks.at(0).area()))),
      maker_(std::move(maker)) {}

std::shared_ptr<KeptCells::Block> KeptCells::blockAt(std::size_t index) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Block>& block = blocks_[index];
    if (!block) {
        block = std::make_shared<Block>();
        block->cells = tiling_.at(index);
    }
    block->lastUse = ++uses_;
    if (blocks_.size() > mostBlocks_) {
        blocks_.erase(std::ranges::min_element(
            blocks_, {}, [](const auto& entry) { return entry.second->lastUse; }));
    }
    return block;
}

void KeptCells::make(Block& block) const {
    if (!block.made) {
        block.grid.emplace(block.cells, cell_).copyFrom(maker_.make(block.cells));
        block.made = true;
    }
}

Grid KeptCells::gridOf(const Rect& cells) {
    Grid grid(intersect(cells, Rect::of(tiling_.frame())), cell_);
    std::vector<std::shared_ptr<Block>> inOtherHands;
    for (const std::size_t index : tiling_.over(cells)) {
        std::shared_ptr<Block> block = blockAt(index);
        if (!block->made) {
            const std::unique_lock lock(block->making, std::try_to_lock);
            if (!lock) {
                inOtherHands.push_back(std::move(block));
                continue;
            }
            make(*block);
        }
        grid.copyFrom(*block->grid);
    }
    for (const std::shared_ptr<Block>& block : inOtherHands) {
        if (maker_.help && !block->made) {
            maker_.help(block->cells);
        }
        // The other thread may have failed.
        const std::scoped_lock lock(block->making);
        make(*block);
        grid.copyFrom(*block->grid);
    }
    return grid;
}

} // namespace txs::finders
