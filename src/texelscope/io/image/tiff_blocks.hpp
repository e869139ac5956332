#pragma once

#include <cstdint>

#include "io/image/tiff_handle.hpp"
#include "io/image/tiff_page.hpp"

namespace txs::io {

/// Refuses `bytes` of samples where no such compression could fit them in the file.
void requireTiffRoom(std::uint16_t compression, std::uint64_t bytes, std::uint64_t fileSize);

/// Aperio writes the first and libvips the second, each with YCbCr samples under any photometric.
constexpr bool isYCbCrJpeg2000(std::uint16_t compression) {
    return compression == 33003 || compression == 33004;
}
/// libtiff leaves these to us.
constexpr bool isJpeg2000(std::uint16_t compression) {
    return isYCbCrJpeg2000(compression) || compression == 33005 ||
           compression == COMPRESSION_JP2000;
}

/// Decodes the strips or tiles of an area that starts and ends with them. Returns false if a value
/// changed on becoming f32.
bool readTiffBlocks(const TiffHandle& tiff, const TiffPage& page, std::uint64_t fileSize,
                    const Rect& area, MutableImageView into);

} // namespace txs::io
