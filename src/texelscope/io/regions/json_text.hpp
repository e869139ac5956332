#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/region.hpp"

namespace txs::io::region_io {

/// A byte that is not UTF-8 becomes one of \udc80 to \udcff, as in Python, and so reads back.
std::string jsonString(std::string_view text);
/// The shortest form that reads back the same. NaN and infinities become strings.
std::string jsonNumber(double value);
/// `[[x, y], ...]`
std::string jsonRing(const Ring& ring);

/// Items that are JSON already, on one line.
std::string jsonList(const std::vector<std::string>& items);
/// The same with a line for each, in a list whose own line is indented by `indent` spaces.
std::string jsonLines(const std::vector<std::string>& items, std::size_t indent);

} // namespace txs::io::region_io
