#pragma once

#include <memory>
#include <string>

#include "io/image/tiff_layout.hpp"

// GDAL marks missing samples beside a file that it may not rewrite.

namespace txs::io {

/// Gives the layout's pages the nodata value of the `.aux.xml` file, which GDAL prefers to the tag.
/// Returns the `.msk` file, or null.
std::unique_ptr<ImageFile> readSideFiles(const std::string& path, const ReadOptions& options,
                                         TiffLayout& layout);

/// Of one channel or of all, and 0 where samples are missing. Throws BadImage if it does not fit.
Image readSideMask(ImageFile& masks, const ImageFormat& stored, const Rect& area);

} // namespace txs::io
