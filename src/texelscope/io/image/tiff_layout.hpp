#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/image/tiff_directory.hpp"

namespace txs::io {

/// Which pages make up each frame of a TIFF file.
struct TiffLayout {
    /// The planes of frame 0, then those of frame 1, and so on.
    std::vector<TiffDirectory> planes;
    /// Planes in a frame.
    std::size_t channels = 1;
    std::size_t frames = 1;
    /// ImageJ's layout: `planes` holds only the first, and the pixels of the rest follow its own.
    bool consecutive = false;
    bool bigEndian = false;
    /// From ImageJ or OME, where a palette is only a way to display the stored values.
    bool scientific = false;
    bool ome = false;
    std::string warning;
};

TiffLayout readTiffLayout(const InputFile& file);

} // namespace txs::io
