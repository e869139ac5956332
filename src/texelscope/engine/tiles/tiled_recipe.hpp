#pragma once

#include "engine/picture/stages.hpp"
#include "engine/tiles/tiled_chain.hpp"
#include "engine/tiles/tiled_regions.hpp"
#include "engine/tiles/windows.hpp"

namespace txs::engine {

/// Takes a picture that has `windows` through a recipe, a part at a time. A TiledChain says what
/// each part is made from, and it goes through `process` as a small picture, so its pixels are
/// those that the whole would have. Threads may share it.
class TiledRecipe {
public:
    /// Whether it reads less than the whole frame at once. It does unless a user's shader needs
    /// that.
    static bool saves(const Picture& frame, const Recipe& recipe);

    /// The regions are on the picture. They, it and the device outlive it. The recipe's images have
    /// been loaded. It makes a pass over the picture for each step that needs figures of its input.
    TiledRecipe(const Picture& frame, const Recipe& recipe, std::span<const Region> regions,
                bool byPosition, device::Device& device);

    [[nodiscard]] device::Device& device() const { return device_; }
    [[nodiscard]] const Ground& ground() const { return ground_; }
    [[nodiscard]] const ImageFormat& output() const { return output_; }
    /// On the ground. They have no zones.
    [[nodiscard]] const PlacedRegions& regions() const { return regions_; }
    [[nodiscard]] std::vector<const Region*> regionPointers() const;
    /// Of the ground. See Tiling::suiting.
    [[nodiscard]] Tiling tiling(Size unit = {}) const { return chain_.tiling(unit); }
    /// Whether `run` needs the regions' pieces.
    [[nodiscard]] bool usesRegions() const { return usesRegions_; }

    struct Part {
        Processed processed;
        /// Where it lies on the ground. Only the area that was asked for is right.
        Rect window;
        /// It has no pixels if the chain moves them.
        Picture source;
    };
    /// Pieces of any regions after its own are passed over. The result is valid while `buffer` is.
    [[nodiscard]] Part run(const Rect& area, const RegionPieces& pieces, Image& buffer) const;
    /// The result as a picture with `windows`, which is valid while this is. There are no regions.
    [[nodiscard]] Picture result() const;
    /// One blank pixel, of the result's format and place.
    [[nodiscard]] Processed blank() const;

private:
    [[nodiscard]] Part runOnBlocks(const Rect& area, Size blocks, const RegionPieces& pieces,
                                   Image& buffer) const;
    [[nodiscard]] PlacedRegions zonesIn(const Rect& window, const RegionPieces& pieces) const;

    const Picture& frame_;
    device::Device& device_;
    TiledChain chain_;
    Ground ground_;
    ImageFormat output_;
    measures::Place place_;
    PlacedRegions regions_;
    bool sparesSome_ = false;
    bool usesRegions_ = false;
};

} // namespace txs::engine
