#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/region.hpp"
#include "core/tiling.hpp"

namespace txs::engine {

/// The parts of some regions that lie in one tile.
struct RegionPieces {
    /// Their regions' places, in rising order.
    std::vector<std::uint32_t> owners{};
    std::vector<SpanMask> pixels{};

    [[nodiscard]] Rect bounds() const;
    /// As a bitmap in the window's own positions.
    [[nodiscard]] Region within(const Rect& window, std::size_t piece) const {
        return Region::ofPixels(pixels[piece].moved(-window.x, -window.y));
    }
};

/// Sorts regions into tiles. They outlive it, and threads may share it.
class TiledRegions {
public:
    TiledRegions(std::vector<const Region*> regions, const Tiling& tiling);

    [[nodiscard]] std::span<const Region* const> regions() const { return regions_; }
    /// The regions whose boxes touch the tile.
    [[nodiscard]] std::span<const std::uint32_t> near(std::size_t tile) const {
        return byTile_[tile];
    }
    /// How many tiles that region is near.
    [[nodiscard]] std::uint32_t tilesOf(std::size_t region) const { return tiles_[region]; }
    /// Those that have pixels there.
    [[nodiscard]] RegionPieces piecesIn(std::size_t tile) const;

private:
    std::vector<const Region*> regions_;
    Tiling tiling_;
    std::vector<std::vector<std::uint32_t>> byTile_;
    std::vector<std::uint32_t> tiles_;
};

} // namespace txs::engine
