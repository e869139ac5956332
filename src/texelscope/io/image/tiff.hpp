#pragma once

#include <string_view>

#include "io/image/encoder.hpp"

namespace txs::io {

bool looksLikeTiff(std::string_view head);

EncodeFrame encodeTiffFrame;

} // namespace txs::io
