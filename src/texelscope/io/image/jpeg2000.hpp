#pragma once

#include <cstdint>
#include <string_view>

#include "core/image.hpp"

namespace txs::io {

/// A bare code stream or a JP2 file, which must have the size, channels and depth of `into`, or be
/// a smaller tile at a frame's edge. With `yCbCr`, its three channels become RGB. Throws BadImage.
void decodeJpeg2000(std::string_view bytes, bool yCbCr, MutableImageView into);

} // namespace txs::io
