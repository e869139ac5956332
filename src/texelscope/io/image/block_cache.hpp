#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

#include "io/image/image_file.hpp"

namespace txs::io {

/// The process keeps this many bytes of decoded blocks, of all its files together.
inline constexpr std::size_t usualBlockCacheBytes = std::size_t{96} << 20;
void setBlockCacheBytes(std::size_t bytes);

/// Throws Error for a window that is empty, or passes the frame.
void requireInside(const Rect& area, Size frame);

/// Puts one file's windows together from its blocks. Threads may share it.
class BlockReader {
public:
    /// It is given one block, or a rectangle of them, cut at the frame's edges.
    using Decode = std::function<void(const Rect& blocks, Image& into)>;

    BlockReader() = default;
    ~BlockReader();
    BlockReader(const BlockReader&) = delete;
    BlockReader& operator=(const BlockReader&) = delete;

    /// A window of whole blocks goes past the cache, since no neighbour shares any of them.
    void read(std::size_t frame, const FrameGrid& grid, const Rect& area, const Decode& decode,
              Image& into);

    /// From the cache, under numbers of the caller's choice. `decode` makes it, of that many bytes.
    std::shared_ptr<const Image> kept(std::size_t frame, int row, int column, std::size_t bytes,
                                      const std::function<void(Image&)>& decode);

private:
    std::atomic<bool> cached_ = false;
};

} // namespace txs::io
