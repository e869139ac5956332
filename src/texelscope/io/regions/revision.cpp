#include "io/regions/revision.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/rescale.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {
namespace {

bool sameLabel(const Region& a, const Region& b) {
    return a.origin == b.origin && a.name == b.name && a.color == b.color &&
           a.position == b.position && !isReshaped(a, b);
}

} // namespace

bool sameLabels(const std::vector<Region>& a, const std::vector<Region>& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), sameLabel);
}

Revision revisionOf(const ImageLabels& image, const std::vector<Region>& regions,
                    const RegionOptions& options) {
    Revision revision{image.set, image.original};
    RegionSet& set = revision.set;
    const std::optional<Size> shown = set.imageSize;
    set.imageSize = set.from.imageSize ? set.from.imageSize : shown;
    const auto inFileTerms = [&](Region region) {
        // Whoever reads the file by another rule wants the vertices kept under that one.
        if (region.rule == options.rule && set.from.format &&
            set.from.format != RegionFormat::LabelImage) {
            region.rule = formatOf(*set.from.format).rule;
        }
        if (shown && set.imageSize && shown != set.imageSize) {
            rescale(region, *shown, *set.imageSize);
        }
        return region;
    };

    std::unordered_map<std::uint64_t, const Region*> heirs;
    for (const Region& before : image.set.regions) {
        heirs[before.origin] = nullptr;
    }
    for (const Region& region : regions) {
        const auto heir = heirs.find(region.origin);
        if (heir != heirs.end() && heir->second == nullptr) {
            heir->second = &region;
        } else {
            revision.added.push_back(inFileTerms(region));
        }
    }
    for (const Region& before : image.set.regions) {
        const Region* after = heirs[before.origin];
        if (after == nullptr || !sameLabel(before, *after)) {
            revision.changes.push_back(
                {inFileTerms(before),
                 after != nullptr ? std::optional(inFileTerms(*after)) : std::nullopt});
        }
    }
    return revision;
}

Revision newFile(const std::string& path, RegionSet set) {
    return {
        .set = {.imageSize = set.imageSize, .imagePath = std::move(set.imagePath), .from = {path}},
        .added = std::move(set.regions),
        .addedMarks = std::move(set.marks)};
}

} // namespace txs::io::region_io
