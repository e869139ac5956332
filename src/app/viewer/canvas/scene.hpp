#pragma once

#include <optional>

#include "document/crowd.hpp"
#include "viewer/session/look.hpp"

namespace txs::viewer {

/// An image across some of the canvas's columns.
struct Picture {
    std::shared_ptr<const gl::GpuImage> image{};
    document::Display display{};
    int left = 0;
    int right = 0;
    /// For its own positions.
    document::View view{};
    /// Its pixels are those of a coarser level.
    bool coarse = false;
    bool operator==(const Picture&) const = default;
};

struct Tint {
    std::shared_ptr<const gl::RegionMask> mask{};
    std::uint32_t color = 0;
    float alpha = 0;
    /// For a bitmap, which has no outline to draw.
    bool edged = false;
    /// The mask is in the result's positions, and not the image's.
    bool onResult = false;
    /// Of the level that the mask is on.
    double scale = 1;
    bool operator==(const Tint&) const = default;
};

struct Outline {
    std::shared_ptr<const Region> region{};
    std::uint32_t color = 0;
    float width = 1;
    bool operator==(const Outline&) const = default;
};

struct Overlays {
    std::vector<Tint> tints{};
    std::vector<Outline> outlines{};
    /// Above the outlines, which would hide a line of single pixels.
    std::vector<Tint> marks{};
    /// Below the outlines.
    std::optional<document::Crowd> crowd{};
    [[nodiscard]] bool empty() const {
        return outlines.empty() && tints.empty() && marks.empty() && !crowd;
    }
    bool operator==(const Overlays&) const = default;
};

/// All that the canvas shows with GL. It keeps its textures alive.
struct Scene {
    document::View view{};
    std::vector<Picture> pictures{};
    /// Drawn once, and kept while they and the view stay the same.
    Overlays still{};
    /// The few regions that may be about to move, which are drawn in every frame.
    Overlays live{};
};

Scene sceneOf(const document::Editor& editor, const Look& look, const Results& results,
              float scale);

/// None, one, or one for each side of the divider. Each that is large has one for each of the
/// levels that show, from coarse to fine.
std::vector<Picture> picturesOf(const Look& look, const Results& results);

} // namespace txs::viewer
