#pragma once

#include <string>

namespace txs::io {

/// A text file's bytes as UTF-8 with no byte-order mark. It accepts UTF-8 and UTF-16.
std::string decodeText(std::string bytes);

} // namespace txs::io
