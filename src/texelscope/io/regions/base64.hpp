#pragma once

#include <string>
#include <string_view>

namespace txs::io::region_io {

std::string toBase64(std::string_view bytes);
/// Passes over padding and line breaks.
std::string fromBase64(std::string_view text);

} // namespace txs::io::region_io
