#pragma once

#include <memory>
#include <vector>

#include "core/image.hpp"
#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// Up to four channels of one rectangle of an image. Texel (0, 0) is the area's top left pixel.
/// u8 and u16 are unsigned integer textures and f32 is float. Three channels are stored as four.
struct ImageTile {
    Rect area;
    int firstChannel = 0;
    int channels = 0;
    std::shared_ptr<const Texture> texture;
};

/// A frame on the GPU. It is one tile unless it exceeds the texture size or has over four
/// channels. Copies share the textures, which return to their device's pool with the last copy.
struct GpuImage {
    ImageFormat format;
    std::vector<ImageTile> tiles;
};

} // namespace txs::gl
