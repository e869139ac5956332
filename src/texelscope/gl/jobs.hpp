#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "gl/resources.hpp"

namespace txs::gl {

/// One work group's rectangle of a tile. shaders/common/jobs.glsl has the same layout.
struct Job {
    Rect area;
    /// From a texel of the tile to its texel in the mask.
    std::int32_t maskX = 0;
    std::int32_t maskY = 0;
    /// Where the group's result goes.
    std::uint32_t slot = 0;
    std::uint32_t padding = 0;
};

/// Visits the mask's patches on this tile or, with no mask, one that is the whole tile.
template <typename Visit>
void forEachPatch(const ImageTile& tile, const RegionMask* mask, const Visit& visit) {
    if (mask == nullptr) {
        visit(MaskPatch{tile.area, nullptr});
        return;
    }
    for (const MaskPatch& patch : mask->patches) {
        if (!intersect(patch.area, tile.area).empty()) {
            visit(patch);
        }
    }
}

/// Rectangles to visit, gathered so that each pair of a tile and a mask texture is one dispatch.
class JobList {
public:
    explicit JobList(Resources& resources) : resources_(resources) {}

    /// Adds the tile's share of the mask, or the whole tile if there is none. `nextSlot` is called
    /// once for each job.
    template <typename NextSlot>
    void add(const ImageTile& tile, const RegionMask* mask, NextSlot&& nextSlot) {
        forEachPatch(tile, mask, [&](const MaskPatch& patch) { addPatch(tile, patch, nextSlot); });
    }

    void add(const ImageTile& tile, const RegionMask* mask) {
        add(tile, mask, [] { return 0U; });
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    /// The bytes of the tiles that the jobs visit.
    [[nodiscard]] std::uint64_t bytes(SampleType type) const;

    /// Compiles and uploads what `run` needs. `source` gives the program for a tile, to which
    /// this adds the definitions that jobs.glsl needs.
    void prepare(const std::function<ProgramSource(const ImageTile&)>& source,
                 bool outside = false);

    /// `uses` is called before each dispatch, with the program in use, so it may set uniforms.
    void run(const std::function<Uses(const ImageTile&)>& uses) const;

private:
    struct Dispatch {
        const ImageTile* tile;
        const Texture* mask;
        std::vector<Job> jobs{};
        GLuint program = 0;
        Buffer list{};
    };

    void addPatch(const ImageTile& tile, const MaskPatch& patch,
                  const std::function<std::uint32_t()>& nextSlot);

    Resources& resources_;
    std::map<std::pair<const ImageTile*, const Texture*>, Dispatch> dispatches_;
    std::size_t size_ = 0;
};

/// Each tile under each mask. A null mask stands for the whole image.
JobList jobsUnder(Resources& resources, const GpuImage& image,
                  std::span<const RegionMask* const> masks);

} // namespace txs::gl
