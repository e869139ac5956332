#pragma once

#include <cstdint>
#include <functional>

#include "core/image.hpp"
#include "core/missing.hpp"

namespace txs {

/// Where the pixels of an image come from, if it is too large to hold. Threads may share it.
struct Windows {
    /// The least that is read at once.
    Size block{};
    /// How far a window's pixels depend on those around it.
    int margin = 0;
    /// Of one window.
    std::uint64_t mostPixels = 0;
    /// Throws Cancelled once the work is no longer wanted.
    std::function<MissingSamples(const Rect& area, Image& into)> read{};
    /// Whether that is so, for work that reads other images. May be empty.
    std::function<bool()> cancelled{};
};

} // namespace txs
