#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/metadata.hpp"

namespace txs::io {

/// A place along C, Z and T, in that order.
using OmePlace = std::array<std::uint64_t, 3>;

/// Planes that lie on consecutive pages of one file.
struct OmeRun {
    /// Its place in OmeDocument::files. Nothing means the file that holds the XML.
    std::optional<std::size_t> file;
    std::uint64_t page = 0;
    OmePlace first{};
    std::uint64_t count = 0;
};

/// What OME calls an image.
struct OmeSeries {
    /// Along C, an RGB plane counts as three.
    OmePlace sizes{};
    /// Indices of `sizes`, the fastest first.
    std::array<std::size_t, 3> order{};
    /// 0 where it is not stated.
    std::uint64_t samplesInPlane = 0;
    /// With none, the planes follow those of the series before.
    std::vector<OmeRun> runs;
    /// The pixel size, interval and channels.
    Metadata metadata;
    /// Seconds, by T and Z.
    std::map<std::pair<std::uint64_t, std::uint64_t>, double> times;
    /// Why some of the above was left out.
    std::string nonsense;
};

struct OmeFile {
    std::string uuid;
    std::string name;
    /// The series that have planes in it.
    std::vector<std::size_t> series{};
};

struct OmeDocument {
    /// Throws Error if it is not well-formed, or cannot place its planes.
    explicit OmeDocument(std::string_view xml);

    /// Of the file that holds the XML.
    std::string uuid;
    /// The file that has the description in place of this one.
    std::optional<OmeFile> describedIn;
    std::vector<OmeSeries> series;
    std::vector<OmeFile> files;
    std::map<std::string, std::size_t, std::less<>> fileByUuid, fileByName;
};

/// The UUID of a file, from the start of its XML.
std::string omeUuidOf(std::string_view start);

} // namespace txs::io
