#pragma once

#include <cstdint>
#include <memory>

#include "core/region.hpp"
#include "document/palette.hpp"

namespace txs::document {

/// Names a region for as long as the window is open, through edits and undo. Never 0.
using RegionId = std::uint64_t;

/// An edit replaces `region`, so a copy is cheap and an equal pointer means an equal region.
struct Item {
    RegionId id = 0;
    std::shared_ptr<const Region> region{};
    Rect bounds{};
    /// Its place in the palette.
    std::uint32_t shade = 0;
    /// It keeps to another plane or frame than the one on screen.
    bool away = false;
    /// Set where `region` is a track as it is on the frame on screen.
    std::shared_ptr<const Region> track{};

    /// With all of its frames, as it is stored.
    [[nodiscard]] const std::shared_ptr<const Region>& whole() const {
        return track ? track : region;
    }
    [[nodiscard]] bool shown() const { return region->visible && !away; }
    [[nodiscard]] std::uint32_t color() const {
        return region->color ? *region->color : paletteColor(shade);
    }
    bool operator==(const Item& other) const {
        return id == other.id && (whole() == other.whole() || *whole() == *other.whole());
    }
};

} // namespace txs::document
