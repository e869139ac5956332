#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/region.hpp"
#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// Part of a region's bounding box, within one image tile, and where its mask lies.
/// Small regions share a texture, so that one pass can measure them all.
struct MaskPatch {
    Rect area;
    /// GL_R8: 255 inside and 0 outside.
    std::shared_ptr<const Texture> texture;
    /// The texel that holds the area's top left pixel.
    int textureX = 0;
    int textureY = 0;
};

struct RegionMask {
    /// The geometry that the patches show.
    FillRule rule = FillRule::OpenCv;
    std::vector<Part> parts;
    /// None if the region misses the frame. Their texels are never drawn over, so a copy of a
    /// RegionMask stays right.
    std::vector<MaskPatch> patches;
};

/// The masks of a list of regions on frames of one size, in the list's order.
using GpuMasks = std::vector<std::shared_ptr<const RegionMask>>;

} // namespace txs::gl
