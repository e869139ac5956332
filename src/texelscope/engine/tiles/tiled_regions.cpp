#include "engine/tiles/tiled_regions.hpp"

#include "core/rasterize.hpp"

namespace txs::engine {

Rect RegionPieces::bounds() const {
    Rect all;
    for (const SpanMask& piece : pixels) {
        all = enclose(all, piece.bounds());
    }
    return all;
}

TiledRegions::TiledRegions(std::vector<const Region*> regions, const Tiling& tiling)
    : regions_(std::move(regions)), tiling_(tiling), byTile_(tiling.count()),
      tiles_(regions_.size()) {
    for (std::uint32_t region = 0; region < regions_.size(); ++region) {
        for (const std::size_t tile : tiling.over(pixelBounds(*regions_[region]))) {
            byTile_[tile].push_back(region);
            ++tiles_[region];
        }
    }
}

RegionPieces TiledRegions::piecesIn(std::size_t tile) const {
    RegionPieces pieces;
    const Rect area = tiling_.at(tile);
    for (const std::uint32_t region : byTile_[tile]) {
        if (SpanMask pixels = rasterize(*regions_[region], area); !pixels.spans.empty()) {
            pieces.owners.push_back(region);
            pieces.pixels.push_back(std::move(pixels));
        }
    }
    return pieces;
}

} // namespace txs::engine
