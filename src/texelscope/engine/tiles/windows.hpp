#pragma once

#include <cstdint>
#include <functional>

#include "core/thread_pool.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

/// Where the pixels of a Picture come from, if it is too large to hold. Threads may share it.
struct Windows {
    /// The least that is read at once.
    Size block{};
    /// How far a window's pixels depend on those around it.
    int margin = 0;
    /// Of one window.
    std::uint64_t mostPixels = 0;
    /// Throws Cancelled once the work is no longer wanted.
    std::function<MissingSamples(const Rect& area, Image& into)> read{};
};

/// Whether its first frame is large, and a part of it can be read alone.
bool suitsWindows(const io::ImageFile& file, std::uint64_t mostPixels);

/// A picture with `windows`, and no pixels. It is valid while the file is.
Picture windowedPicture(io::ImageFile& file, std::size_t frame, std::string path,
                        std::uint64_t mostPixels, std::function<bool()> cancelled = {},
                        Timeline* timeline = nullptr);

/// Part of any picture, in its own positions. It is valid while the picture and `buffer` are.
Picture windowOf(const Picture& picture, const Rect& area, Image& buffer);

/// One channel of that part, put together from tiles. The picture has `windows`. Throws Error if
/// the part is over their limit.
Picture channelWindow(const Picture& picture, const Rect& area, int channel, Image& buffer,
                      ThreadPool& pool);

} // namespace txs::engine
