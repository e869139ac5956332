#pragma once

#include <string_view>

#include "core/image.hpp"
#include "core/metadata.hpp"

namespace txs::io {

/// 1 to 8, from an EXIF block with or without its "Exif" prefix. A damaged block gives 1, upright.
int exifOrientation(std::string_view exif);

ImageFormat uprightFormat(const ImageFormat& stored, int orientation);
void turnUpright(ImageView stored, int orientation, Image& into);
/// `into` has the upright format already.
void copyUpright(ImageView stored, int orientation, MutableImageView into);

/// Where an area of the upright image lies in the stored one.
Rect storedArea(Rect upright, Size stored, int orientation);

/// Its georeference and its resolution, for the upright image.
void turnMetadata(Metadata& metadata, Size stored, int orientation);

} // namespace txs::io
