#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/shared_regions.hpp"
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
    /// As it was read, less its regions. `from.file` is the file that is written.
    RegionSet set{};
    std::string original{};
    std::vector<Change> changes{};
    std::vector<Region> added{};
    std::vector<Mark> addedMarks{};
    std::vector<MarkChange> markChanges{};
    /// In a label stack.
    std::size_t frame = 0;
    /// With its regions. Null for a new file.
    std::shared_ptr<const RegionSet> read{};
};

/// From the set that was read with those options, to these regions and marks. It is left to the
/// caller to give it the `original`.
Revision revisionOf(std::shared_ptr<const RegionSet> whole, const SharedRegions& regions,
                    const std::vector<Mark>& marks, const RegionOptions& options);
/// All of `set`, for a new file.
Revision newFile(const std::string& path, RegionSet set);

/// Whether a file would hold the two alike.
bool sameLabels(const SharedRegions& a, const SharedRegions& b);

} // namespace txs::io::region_io
