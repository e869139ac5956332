#pragma once

#include <cstdint>

#include "io/image/tiff_handle.hpp"
#include "io/image/tiff_page.hpp"

namespace txs::io {

/// Refuses `bytes` of samples where no such compression could fit them in the file.
void requireTiffRoom(std::uint16_t compression, std::uint64_t bytes, std::uint64_t fileSize);

/// Decodes every strip or tile. Returns false if a value changed on becoming f32.
bool readTiffBlocks(const TiffHandle& tiff, const TiffPage& page, std::uint64_t fileSize,
                    MutableImageView into);

} // namespace txs::io
