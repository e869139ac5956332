#pragma once

#include <cstdint>
#include <string_view>

#include "core/image.hpp"

namespace txs::io {

/// A bare code stream or a JP2 file, which must have the size, channels and depth of `into`, or be
/// a smaller tile at a frame's edge. YCbCr becomes RGB: a JP2 file says if it has that, and `yCbCr`
/// does for a bare stream. Throws BadImage.
void decodeJpeg2000(std::string_view bytes, bool yCbCr, MutableImageView into);

} // namespace txs::io
