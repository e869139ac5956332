#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace txs::engine {

/// Calls `visit` with each path in the UTF-8 text of a list. That is one path a line or, under a
/// header that has a column such as "file" or "path", a table.
void readPathList(std::string_view text, const std::function<void(const std::string&)>& visit);

} // namespace txs::engine
