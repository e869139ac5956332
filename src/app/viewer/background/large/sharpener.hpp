#pragma once

#include <functional>
#include <map>

#include "document/levels.hpp"
#include "gl/device.hpp"
#include "viewer/background/large/sharpened.hpp"
#include "viewer/background/large/treated_levels.hpp"

namespace txs::viewer {

/// Makes the tiles of a large picture that are in sight, and keeps a bounded number of others.
class Sharpener {
public:
    /// Makes the overview. Throws Error if that fails.
    Sharpener(std::unique_ptr<TreatedLevels> levels, gl::Device& screen);

    [[nodiscard]] TreatedLevels& levels() const { return *levels_; }
    /// Takes in the levels that have been made. True if the overview has changed.
    bool follow();
    /// Chooses the level for an area of the ground. An empty one wants no tiles.
    void aim(const Rect& area, const document::Sight& sight);
    /// Makes a few of the tiles that are lacking. False if none was.
    bool step();
    [[nodiscard]] const std::shared_ptr<const Sharpened>& shown();

private:
    struct Tile {
        Rect area{};
        /// Null if it failed.
        std::shared_ptr<const gl::GpuImage> textures{};
        std::shared_ptr<const gl::RegionMask> gaps{};
        /// Kept only at full resolution.
        std::shared_ptr<const Patch> samples{};
        std::string error{};
        std::size_t bytes = 0;
        std::uint64_t lastAim = 0;
    };
    /// The level's scale, and the tile's top and left.
    using TileKey = std::tuple<double, int, int>;

    void makeOverview();
    [[nodiscard]] Size tileSizeOn(const TreatedLevel& level) const;
    [[nodiscard]] std::vector<Rect> tilesOver(const TreatedLevel& level, const Rect& area) const;
    [[nodiscard]] std::size_t bytesPerPixel(bool exact) const;
    [[nodiscard]] Tile upload(const TreatedLevel& level,
                              const std::shared_ptr<const Patch>& patch) const;
    void forgetOldest();
    void addLevel(const TreatedLevel& level, Sharpened& to) const;

    std::unique_ptr<TreatedLevels> levels_;
    gl::Device& screen_;
    /// With the overview alone.
    Sharpened overview_;
    /// The levels have changed since that was made.
    bool stale_ = false;
    std::map<TileKey, Tile> tiles_;
    Rect area_;
    /// Null where the overview is as sharp as is wanted, or as can be had.
    const TreatedLevel* aimedAt_ = nullptr;
    bool heldBack_ = false;
    std::vector<Rect> lacking_;
    std::uint64_t aims_ = 0;
    std::shared_ptr<const Sharpened> shown_;
};

} // namespace txs::viewer
