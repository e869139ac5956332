#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/labels/label_set.hpp"

namespace txs::io::region_io {

/// An image that has been edited.
struct EditedImage {
    std::shared_ptr<const ImageLabels> labels{};
    std::shared_ptr<const RegionSet> now{};
    /// What its file holds. Null if that is not known.
    std::shared_ptr<const RegionSet> saved{};
    bool unsaved = false;
};

/// What crash recovery stores.
struct StoredEdits {
    std::string path{};
    RegionOptions options{};
    /// Each one's stamp is that of its file when it was last read or saved.
    std::vector<std::pair<EditedImage, std::uint64_t>> images{};
    /// Release 0.2.0 left their lines and points out.
    bool hasMarks = true;
};

std::string editsToText(const StoredEdits& edits);
/// Throws Error.
StoredEdits editsFromText(std::string_view text);

} // namespace txs::io::region_io
