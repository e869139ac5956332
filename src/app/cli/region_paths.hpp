#pragma once

#include <functional>
#include <string>

namespace txs::cli {

/// Calls `visit` with the region file at this path or, for a folder, with each file in and under
/// it that could be one. The logs and result tables that lie among them are passed over.
void visitRegionFiles(const std::string& path,
                      const std::function<void(const std::string&)>& visit);

} // namespace txs::cli
