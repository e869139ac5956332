#pragma once

#include "io/regions/image_drafts.hpp"

namespace txs::io::region_io {

/// The pixels of a brush stroke's "rle": those of an RGBA image whose alpha is not zero.
SpanMask brushPixels(JsonValue bytes, Size size, ImageDrafts& limits);

} // namespace txs::io::region_io
