#pragma once

#include <set>
#include <string>
#include <vector>

#include "io/regions/text_patch.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {

/// What the saves so far have done to a file, so that a later one can take it back.
struct CocoSaves {
    /// Where an annotation was removed.
    struct Gap {
        std::string image{};
        std::string id{};
        /// How many annotations come before it now.
        std::size_t place = 0;
    };

    /// No new annotation gets the id of a deleted one, which undo may bring back.
    std::uint64_t highestId = 0;
    /// In the file's order.
    std::vector<Gap> gaps{};
    /// The names of those that were added.
    std::set<std::string> categories{};
    std::set<std::string> images{};
};

/// The changes that give these images their revised annotations in the file as it is now. `inUse`
/// holds the classes of all the images that have been edited, once these are saved.
TextPatch patchCoco(const std::string& path, const std::vector<Revision>& revisions,
                    const std::set<std::string>& inUse, CocoSaves& saves, Writing& writing);

} // namespace txs::io::region_io
