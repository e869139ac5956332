#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace txs::io::region_io {

struct ZipEntry {
    std::string name;
    std::string bytes;
};

/// The entries with that extension that are not hidden, in order. Their sizes are checked against
/// the limits before any is unpacked. Throws Error, also if the archive holds only other files.
std::vector<ZipEntry> unzip(std::string_view bytes, std::string_view extension);

/// Their names must differ. They get one fixed date, so that writing again gives the same bytes.
std::string zipped(const std::vector<ZipEntry>& entries);

} // namespace txs::io::region_io
