#pragma once

#include <memory>
#include <vector>

#include "core/image.hpp"
#include "gl/plumbing/objects.hpp"

// Frames and masks as the GPU holds them. Copies share the textures, which return to their
// device's pool with the last copy.

namespace txs::gl {

using TextureLoan = std::shared_ptr<const Texture>;

/// Up to four channels of one rectangle of an image. Texel (0, 0) is the area's top left pixel.
/// u8 and u16 are unsigned integer textures and f32 is float. Three channels are stored as four.
struct ImageTile {
    Rect area;
    int firstChannel = 0;
    int channels = 0;
    TextureLoan texture;
};

/// It is one tile unless it exceeds the texture size or has over four channels.
struct GpuImage {
    ImageFormat format;
    std::vector<ImageTile> tiles;
};

/// A frame as one texture that a library caller can use.
struct PublishedTexture {
    TextureLoan storage;
    Texture view;
};

inline constexpr int maskBitsInTexel = 32;

/// Part of a region's bounding box, within one image tile, and where its mask lies.
/// Small regions share a texture, so that one pass can measure them all.
struct MaskPatch {
    Rect area;
    /// GL_R32UI, one bit for each pixel of a row, lowest first. It is never drawn over.
    TextureLoan texture;
    /// The bit that holds the area's top left pixel. It is the first of its texel.
    int textureX = 0;
    int textureY = 0;
};

struct RegionMask {
    /// None if the region misses the frame.
    std::vector<MaskPatch> patches;
};

/// Where a pass says so, a null mask stands for the whole frame.
using GpuMasks = std::vector<const RegionMask*>;

} // namespace txs::gl
