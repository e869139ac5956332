// Other tools' JSON that is not read. It is known by sight, so that it is not taken for a damaged
// file of a format that it resembles.

#include <algorithm>
#include <array>

#include "io/regions/reading.hpp"

namespace txs::io::region_io {
namespace {

struct ForeignSign {
    std::string_view tool;
    /// Of the root, or of its first item.
    std::array<const char*, 2> keys;
    /// Somewhere near the start.
    std::string_view word{};
};

constexpr std::array<ForeignSign, 11> foreignSigns{{
    {"V7 Darwin's JSON", {"item", "annotations"}, "slots"},
    {"V7 Darwin's JSON", {"dataset", "image"}, "original_filename"},
    {"Supervisely's JSON", {"size", "objects"}, "classTitle"},
    {"Cityscapes' JSON", {"imgheight", "objects"}},
    {"Labelbox's JSON", {"data_row", "projects"}},
    {"Labelbox's JSON", {"labeled data", "label"}},
    {"VoTT's JSON", {"asset", "regions"}},
    {"Datumaro's JSON", {"categories", "items"}},
    {"SuperAnnotate's JSON", {"metadata", "instances"}},
    {"Scalabel's JSON, as in BDD100K,", {"name", "labels"}, "2d\""},
    {"COCO's panoptic JSON", {"images", "annotations"}, "segments_info"},
}};

const ForeignSign* foreignSignIn(RegionFile& file) {
    const auto* found = std::ranges::find_if(foreignSigns, [&](const ForeignSign& sign) {
        if (!file.has(sign.keys[0]) || !file.has(sign.keys[1])) {
            return false;
        }
        const auto member = file.outline().members.find(sign.keys[1]);
        const std::uint64_t at = member == file.outline().members.end() ? 0 : member->second.offset;
        return (file.content.start() + file.content.read({at, 4096})).find(sign.word) !=
               std::string::npos;
    });
    return found == foreignSigns.end() || file.outline().segmented ? nullptr : found;
}

} // namespace

const RegionFormat& foreignFormat() {
    static const RegionFormat format{
        .recognises = [](RegionFile& file) { return foreignSignIn(file) != nullptr; },
        .open = [](RegionFile& file) -> std::unique_ptr<RegionSource> {
            refuseFormat(foreignSignIn(file)->tool);
        }};
    return format;
}

} // namespace txs::io::region_io
