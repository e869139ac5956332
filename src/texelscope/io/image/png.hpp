#pragma once

#include "io/image/encoder.hpp"

namespace txs::io {

EncodeFrame encodePngFrame;

} // namespace txs::io
