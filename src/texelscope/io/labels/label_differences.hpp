#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/labels/label_set.hpp"

namespace txs::io::region_io {

/// An image's unsaved edits, as what differs from the file that was last read or saved.
struct LabelDifferences {
    /// Some of the file's regions as they are there, and then some of `changed`.
    struct Run {
        std::size_t first = 0;
        std::size_t count = 0;
        std::size_t changed = 0;
    };

    RegionTarget target{};
    /// Of the file, and how many regions it has.
    std::uint64_t stamp = 0;
    std::size_t count = 0;
    std::vector<Run> runs{};
    /// With all the marks. Each origin is a place among the file's own, from 1, or else 0.
    Edition changed{};
};

/// Whether the regions are too many to store, and their file lists them in the order of `saved`.
bool isStoredAsDifferences(const ImageLabels& image, const Edition& saved);

LabelDifferences differencesOf(const RegionTarget& target, std::uint64_t stamp,
                               const Edition& saved, const Edition& now);

/// If the file is no longer the same, the changed regions join all of its own, and `notice` says
/// so.
Edition withDifferences(const ImageLabels& image, const LabelDifferences& differences,
                        const std::function<void(const std::string&)>& notice);

} // namespace txs::io::region_io
