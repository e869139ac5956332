#pragma once

#include "io/image/png_chunks.hpp"

namespace txs::io {

/// What the pixels of a PNG, or of one frame of it, are made from.
struct PngData {
    PngHeader header;
    std::string_view palette;
    std::string_view transparency;
    std::string_view compressed;
};

/// With any palette or colour key expanded. Refuses data that could not hold such pixels.
ImageFormat pngPixelFormat(const PngData& data);

void decodePngPixels(const PngData& data, Image& into);

} // namespace txs::io
