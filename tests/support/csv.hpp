#pragma once

#include <string>
#include <vector>

namespace txs::test {

using Row = std::vector<std::string>;

/// By RFC 4180, header included.
std::vector<Row> csvRows(const std::string& text);
/// The cells under this heading.
Row column(const std::string& csv, const std::string& heading);

} // namespace txs::test
