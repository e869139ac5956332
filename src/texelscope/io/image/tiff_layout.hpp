#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/image/image_file.hpp"
#include "io/image/tiff_series.hpp"

namespace txs::io {

/// Which samples make up each frame of a TIFF file, whichever program's dialect it is in.
struct TiffLayout {
    /// Their frames follow one another.
    std::vector<TiffSeries> series;
    struct OtherFile {
        std::string path;
        std::uint64_t size;
    };
    /// Of the same OME set, for the pages that lie there.
    std::vector<OtherFile> otherFiles;
    /// Every frame that it has a share in is read with another input, so `series` is only its own
    /// first page.
    bool readElsewhere = false;
    /// Of the first page, as ImageInfo has them.
    std::vector<Size> levels;
    std::vector<std::string> notices;
};

TiffLayout readTiffLayout(const InputFile& file, const ReadOptions& options);

} // namespace txs::io
