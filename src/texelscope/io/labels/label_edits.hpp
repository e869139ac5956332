#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/labels/label_differences.hpp"
#include "io/labels/label_set.hpp"
#include "io/regions/revision.hpp"

namespace txs::io::region_io {

/// An image that has been edited.
struct EditedImage {
    std::shared_ptr<const ImageLabels> labels{};
    std::shared_ptr<const Edition> now{};
    /// What its file holds. Null if that is not known.
    std::shared_ptr<const Edition> saved{};
    bool unsaved = false;

    /// With copies of the regions that it has now.
    [[nodiscard]] RegionSet setNow() const {
        return {copyRegions(now->regions), labels->set->imageSize, labels->set->imagePath,
                now->marks};
    }
};

inline bool sameLabels(const Edition& a, const Edition& b) {
    return sameLabels(a.regions, b.regions) && a.marks == b.marks;
}

inline Edition editionOf(const ImageLabels& image) {
    return {shareRegions(image.set, image.set->regions), image.set->marks};
}

/// Empty if it has none.
std::string originalOf(const ImageLabels& image);

/// What crash recovery stores.
struct StoredEdits {
    std::string path{};
    RegionOptions options{};
    /// Each one's stamp is that of its file when it was last read or saved.
    std::vector<std::pair<EditedImage, std::uint64_t>> images{};
    /// Release 0.2.0 left their lines and points out.
    bool hasMarks = true;
    /// Images that have too many regions to store.
    std::vector<LabelDifferences> differences{};
};

std::string editsToText(const StoredEdits& edits);
/// Throws Error.
StoredEdits editsFromText(std::string_view text);

} // namespace txs::io::region_io
