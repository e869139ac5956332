#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "engine/batch/piece.hpp"
#include "engine/picture/frame_work.hpp"
#include "engine/picture/previous.hpp"
#include "engine/tiles/tiled_recipe.hpp"
#include "io/image/image_writer.hpp"

namespace txs::engine {

/// Does a job's work on frames that are too large to hold, tile by tile. Threads may share it.
class TiledFrames {
public:
    using StartImage = std::function<std::unique_ptr<io::ImageWriter>(
        const Source&, const ImageFormat&, bool clash)>;

    /// What it is given by reference outlives it.
    TiledFrames(const Job& job, FrameWork& work, device::Device& device,
                std::function<bool()> cancelled, StartImage startImage,
                std::atomic<double>& writtenShare);

    /// Whether the job can take its inputs in windows at all.
    [[nodiscard]] bool suitsJob() const { return suitsJob_; }
    /// Whether it takes this source's frames.
    [[nodiscard]] bool takes(const Source& source) const;

    /// Writes the source's image, if the job has images, and gives each frame's figures, if it has
    /// a table. Returns how many frames it did: all, for an image, or else one.
    std::size_t run(const Source& source, std::size_t first, PreviousFrames& previous,
                    const std::function<void(std::size_t index, FrameOutput)>& measured) const;

private:
    /// False if the results are the first that clash with the nodata value.
    bool append(const TiledRecipe& recipe, const Source& source, std::size_t frame,
                const io::RegionSet* regions, bool clashed,
                std::unique_ptr<io::ImageWriter>& writer) const;

    const Job& job_;
    FrameWork& work_;
    device::Device& device_;
    std::function<bool()> cancelled_;
    StartImage startImage_;
    std::atomic<double>& writtenShare_;
    bool suitsJob_;
};

/// Into how many parts it pays to cut the tiles of the job's one input, or 1. The job's regions
/// need not be open: `regions` is their recipe.
std::size_t countTileParts(const Job& job, const RegionRecipe& regions);

} // namespace txs::engine
