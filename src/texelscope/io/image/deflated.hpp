#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "io/file.hpp"

namespace txs::io {

/// A zlib stream, at the fastest level. The result lies in `packed`.
std::string_view deflated(std::string_view bytes, Buffer& packed);

/// Of a zlib or a gzip stream: how many bytes it made. Nothing if it is damaged, or needs more
/// room.
std::optional<std::size_t> inflateInto(std::string_view packed, void* into, std::size_t room,
                                       bool gzip = false);

} // namespace txs::io
