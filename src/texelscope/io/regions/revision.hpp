#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/regions/region_file.hpp"

namespace txs::io::region_io {

/// A region of the file that is no longer as it was read.
struct Change {
    Region before{};
    /// Nothing if it was deleted.
    std::optional<Region> after{};

    /// Its record's place in the file, from 0.
    [[nodiscard]] std::size_t index() const { return before.origin - 1; }
};

/// Likewise the lines or points of one record.
struct MarkChange {
    std::vector<Mark> before{};
    std::vector<Mark> after{};

    [[nodiscard]] std::size_t index() const { return before.front().origin - 1; }
};

/// Whether its outline or its rule has changed.
inline bool isReshaped(const Region& before, const Region& after) {
    return before.rule != after.rule || before.parts != after.parts;
}

/// What is to change in one image's labels, in the file's own coordinates. A new file is a revision
/// of nothing.
struct Revision {
    /// As it was read. `from.file` is the file that is written.
    RegionSet set{};
    std::string original{};
    std::vector<Change> changes{};
    std::vector<Region> added{};
    std::vector<Mark> addedMarks{};
    std::vector<MarkChange> markChanges{};
    /// In a label stack.
    std::size_t frame = 0;
};

/// From the set that was `read` from those bytes with those options, to the regions and marks of
/// `now`.
Revision revisionOf(const RegionSet& read, const std::string& original, const RegionSet& now,
                    const RegionOptions& options);
/// All of `set`, for a new file.
Revision newFile(const std::string& path, RegionSet set);

/// Whether a file would hold the two alike.
bool sameLabels(const RegionSet& a, const RegionSet& b);

} // namespace txs::io::region_io
