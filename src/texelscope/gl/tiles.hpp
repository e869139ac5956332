#pragma once

#include <cstdint>
#include <vector>

#include "gl/resources.hpp"

namespace txs::gl {

/// How the samples of a tile are stored, and how GL names them.
struct TexelFormat {
    GLenum internalFormat;
    /// The same bits, as a shader sees them with a plain `sampler2D`.
    GLenum normalisedFormat;
    GLenum layout;
    GLenum component;
    /// The format qualifier in GLSL.
    const char* qualifier;
    int channels;
    std::size_t bytes;
};

TexelFormat texelFormat(SampleType type, int channels);

/// Rectangles of at most `piece` that cover the area, row by row.
std::vector<Rect> split(const Rect& area, Size piece);

/// The areas of a frame's tiles. They depend on its size alone, so masks suit any format.
std::vector<Rect> tileAreas(const Resources& resources, Size frame);

/// By passes alone, or by uploads, clears and copies too.
enum class Written : std::uint8_t { ByPasses, ByUpdates };

/// Tiles run through the areas for channels 0 to 3, then for 4 to 7, and so on.
/// The samples start undefined.
GpuImage allocateImage(Resources& resources, const ImageFormat& format,
                       Written written = Written::ByPasses);

/// The tile of `image` at the same place as `tile`, holding the same channels if there is one,
/// and else the first.
const ImageTile& matchingTile(const GpuImage& image, const ImageTile& tile);

/// Copies the pixels that both areas hold, to a `textureToUpdate`. Each texture's first texel is
/// its area's first pixel.
void copyOverlap(Resources& resources, const Texture& from, const Rect& fromArea, const Texture& to,
                 const Rect& toArea);

/// One tile that holds the area, with those channels or else the first. It is the image's own if
/// there is one, and else a copy. `reader` is for the Error of an area past the texture size.
ImageTile tileOver(Resources& resources, const GpuImage& image, int firstChannel, const Rect& area,
                   const std::string& reader);

/// The bytes of texture memory, padding included.
std::uint64_t storedBytes(const GpuImage& image);

} // namespace txs::gl
