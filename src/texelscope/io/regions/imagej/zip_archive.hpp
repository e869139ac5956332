#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace txs::io::region_io {

struct ZipEntry {
    std::string name;
    std::string bytes;
    /// Its place in the archive that it came from.
    std::optional<std::uint64_t> index{};
};

/// The entries with that extension that are not hidden, in order. Their sizes are checked against
/// the limits before any is unpacked. Throws Error, also if the archive holds only other files.
std::vector<ZipEntry> unzip(std::string_view bytes, std::string_view extension);

/// Adds the entries to an archive, or to none. One with an index replaces the entry there, or
/// removes it if it has no bytes, and the others are not unpacked. Their names must differ. They
/// get one fixed date, so that writing again gives the same bytes.
std::string zipped(const std::vector<ZipEntry>& entries, std::string_view old = {});

} // namespace txs::io::region_io
