#pragma once

#include <string_view>

#include "io/file.hpp"

namespace txs::io {

/// A zlib stream, at the fastest level. The result lies in `packed`.
std::string_view deflated(std::string_view bytes, Buffer& packed);

} // namespace txs::io
