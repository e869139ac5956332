#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/archive/unpacker.hpp"

// What libarchive does not tell: a zip's names as they are stored, and whether a name comes again.

namespace txs::io {

struct ZipListing {
    /// UTF-8, unless the zip claims so of bytes that are not.
    std::string name{};
    /// The bytes in the directory, where they are not the name.
    std::string stored{};
    /// Of the member's own header.
    std::uint64_t offset = 0;
};

/// In the order of their offsets. Empty if the directory cannot be followed.
std::vector<ZipListing> listZip(const ArchiveBytes& bytes);
/// Whether the member's own header has the name that the directory gives it.
bool headerAgrees(const ArchiveBytes& bytes, const ZipListing& member);

/// These may be true where no name comes again. The tar is a plain one, and this takes a tenth of
/// the time that libarchive takes to list it.
bool namesMayRepeat(const std::vector<ZipListing>& zip);
bool tarNamesMayRepeat(const ArchiveBytes& bytes);

} // namespace txs::io
