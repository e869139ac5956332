#include "io/image/block_cache.hpp"

#include <list>
#include <map>
#include <mutex>
#include <tuple>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/decoder.hpp"

namespace txs::io {
namespace {

/// The thread that first locks it decodes it, and others wait for that.
struct CachedBlock {
    std::mutex decoding{};
    bool decoded = false;
    Image pixels{};
};

/// The least recently used go first.
class BlockCache {
public:
    /// The file, the frame, and the block's row and column.
    using Key = std::tuple<const BlockReader*, std::size_t, int, int>;

    static BlockCache& ofProcess() {
        // A daemon thread may be reading at exit.
        static auto& cache = *new BlockCache;
        return cache;
    }

    std::shared_ptr<CachedBlock> blockAt(const Key& key, std::size_t bytes) {
        const std::scoped_lock lock(mutex_);
        if (const auto known = places_.find(key); known != places_.end()) {
            order_.splice(order_.end(), order_, known->second);
            return known->second->block;
        }
        // A block that is too large to share the cache, such as a whole PNG, stays until its file
        // wants another. Otherwise it would be decoded again for each window.
        const bool outsize = bytes > limit_ / 4;
        if (outsize) {
            dropIf(std::get<0>(key), [](const Entry& entry) { return entry.bytes == 0; });
        }
        places_[key] = order_.insert(order_.end(),
                                     {key, outsize ? 0 : bytes, std::make_shared<CachedBlock>()});
        held_ += order_.back().bytes;
        for (auto oldest = order_.begin(); held_ > limit_;) {
            oldest = oldest->bytes > 0 ? drop(oldest) : std::next(oldest);
        }
        return order_.back().block;
    }

    void forget(const BlockReader* file) {
        const std::scoped_lock lock(mutex_);
        dropIf(file, [](const Entry&) { return true; });
    }

    void setLimit(std::size_t bytes) {
        const std::scoped_lock lock(mutex_);
        limit_ = bytes;
    }

private:
    struct Entry {
        Key key;
        /// What it counts for.
        std::size_t bytes;
        std::shared_ptr<CachedBlock> block;
    };
    using Place = std::list<Entry>::iterator;

    Place drop(Place entry) {
        held_ -= entry->bytes;
        places_.erase(entry->key);
        return order_.erase(entry);
    }

    void dropIf(const BlockReader* file, bool (*test)(const Entry&)) {
        for (auto at = places_.lower_bound({file, 0, 0, 0});
             at != places_.end() && std::get<0>(at->first) == file;) {
            if (const auto entry = (at++)->second; test(*entry)) {
                drop(entry);
            }
        }
    }

    std::mutex mutex_;
    std::size_t limit_ = usualBlockCacheBytes;
    std::size_t held_ = 0;
    std::list<Entry> order_;
    std::map<Key, Place> places_;
};

void decodeChecked(const BlockReader::Decode& decode, const FrameGrid& grid, const Rect& blocks,
                   Image& into) {
    decode(blocks, into);
    if (into.format() != grid.format.resized(blocks.size())) {
        throw BadImage("its frames differ in size or type; save them as separate files");
    }
}

} // namespace

void setBlockCacheBytes(std::size_t bytes) {
    BlockCache::ofProcess().setLimit(bytes);
}

void requireInside(const Rect& area, Size frame) {
    if (area.empty() || area.x < 0 || area.y < 0 || area.width > frame.width - area.x ||
        area.height > frame.height - area.y) {
        throw Error(fmt::format("a window of {}x{} at ({}, {}) does not lie in a frame of {}x{}",
                                area.width, area.height, area.x, area.y, frame.width,
                                frame.height));
    }
}

BlockReader::~BlockReader() {
    if (cached_) {
        BlockCache::ofProcess().forget(this);
    }
}

std::shared_ptr<const Image> BlockReader::kept(std::size_t frame, int row, int column,
                                               std::size_t bytes,
                                               const std::function<void(Image&)>& decode) {
    // Its bookkeeping counts too, or tiny blocks would pass the limit.
    constexpr std::size_t overhead = 256;
    cached_ = true;
    const std::shared_ptr<CachedBlock> block =
        BlockCache::ofProcess().blockAt({this, frame, row, column}, bytes + overhead);
    const std::scoped_lock lock(block->decoding);
    if (!block->decoded) {
        decode(block->pixels);
        block->decoded = true;
    }
    return {block, &block->pixels};
}

void BlockReader::read(std::size_t frame, const FrameGrid& grid, const Rect& area,
                       const Decode& decode, Image& into) {
    const Rect whole = Rect::of(grid.format.size());
    const auto [width, height] = grid.block;
    const Rect places =
        Rect::between(area.x / width, area.y / height, (area.right() - 1) / width + 1,
                      (area.bottom() - 1) / height + 1);
    const auto pixelsOf = [&](const Rect& blocks) {
        return intersect({blocks.x * grid.block.width, blocks.y * grid.block.height,
                          blocks.width * grid.block.width, blocks.height * grid.block.height},
                         whole);
    };
    if (pixelsOf(places) == area) {
        decodeChecked(decode, grid, area, into);
        return;
    }
    into.reset(grid.format.resized(area.size()));
    // A neighbour's margin reaches no deeper than the blocks next to those that are cut.
    const Rect inner = std::min(places.width, places.height) > 4 ? places.grown(-2) : Rect{};
    Image own;
    for (int row = places.y; row < places.bottom(); ++row) {
        for (int column = places.x; column < places.right(); ++column) {
            const Rect block = pixelsOf({column, row, 1, 1});
            const auto decodeBlock = [&](Image& pixels) {
                decodeChecked(decode, grid, block, pixels);
            };
            std::shared_ptr<const Image> shared;
            if (intersect(inner, {column, row, 1, 1}).empty()) {
                shared = kept(frame, row, column, grid.format.resized(block.size()).bytes(),
                              decodeBlock);
            } else {
                decodeBlock(own);
            }
            const Rect part = intersect(block, area);
            copyPixels((shared ? *shared : own).view().crop(part.moved(-block.x, -block.y)),
                       into.view().crop(part.moved(-area.x, -area.y)));
        }
    }
}

} // namespace txs::io
