#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/missing.hpp"
#include "gl/textures.hpp"

namespace txs::viewer {

/// Some of a level's result, in ordinary memory.
struct Patch {
    Rect area{};
    Image pixels{};
    /// In its own positions.
    MissingSamples missing{};
};

/// Those tiles of one level that are at hand.
struct LevelImage {
    std::shared_ptr<const gl::GpuImage> image{};
    /// Of its pixels, and of the level that they were made from.
    double scale = 1;
    double sourceScale = 1;
    /// It has every tile there, in the positions of full resolution.
    Rect covered{};
    /// The pixels that lack any channel.
    std::vector<std::shared_ptr<const gl::RegionMask>> gaps{};
};

/// A large picture, as sharp as it is so far.
struct Sharpened {
    /// From coarse to fine. The first is all of it, and stands for it among the results.
    std::vector<LevelImage> levels{};
    std::shared_ptr<const Patch> overview{};
    /// The overview is still being made.
    bool rough = false;
    /// Those of full resolution that are in sight.
    std::vector<std::shared_ptr<const Patch>> exact{};
    /// A finer level would show more, but cannot be had.
    bool heldBack = false;
    /// The steps that the finest level does without.
    std::vector<std::string> leftOut{};
    /// A step that reads all of a level before any tile of it can be made, if there is one.
    std::string surveying{};
    /// Of a tile that could not be made.
    std::string error{};

    /// The levels to draw for that area: the finest that covers it, and any that are finer.
    [[nodiscard]] std::span<const LevelImage> over(const Rect& area) const;
    /// Its samples at full resolution, if they are all at hand.
    [[nodiscard]] std::optional<Patch> samplesIn(const Rect& area) const;
};

} // namespace txs::viewer
