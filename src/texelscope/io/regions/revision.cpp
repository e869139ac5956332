#include "io/regions/revision.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/rescale.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {
namespace {

bool sameLabel(const Region& a, const Region& b) {
    return &a == &b || (a.origin == b.origin && a.name == b.name && a.color == b.color &&
                        a.position == b.position && !isReshaped(a, b));
}

void reviseMarks(Revision& revision, const RegionSet& read, const std::vector<Mark>& marks) {
    const auto inFileTerms = [&](Mark mark) {
        if (read.imageSize && revision.set.imageSize && read.imageSize != revision.set.imageSize) {
            rescale(mark, *read.imageSize, *revision.set.imageSize);
        }
        return mark;
    };
    std::map<std::uint64_t, MarkChange> records;
    for (const Mark& mark : read.marks) {
        records[mark.origin].before.push_back(inFileTerms(mark));
    }
    for (const Mark& mark : marks) {
        const auto record = records.find(mark.origin);
        const bool own =
            record != records.end() && record->second.after.size() < record->second.before.size();
        (own ? record->second.after : revision.addedMarks).push_back(inFileTerms(mark));
    }
    for (auto& [origin, change] : records) {
        if (change.after != change.before) {
            revision.markChanges.push_back(std::move(change));
        }
    }
}

} // namespace

bool sameLabels(const SharedRegions& a, const SharedRegions& b) {
    return std::ranges::equal(a, b, [](auto& one, auto& other) { return sameLabel(*one, *other); });
}

Revision revisionOf(std::shared_ptr<const RegionSet> whole, const SharedRegions& regions,
                    const std::vector<Mark>& marks, const RegionOptions& options) {
    const RegionSet& read = *whole;
    Revision revision{.set = {{},
                              read.imageSize,
                              read.imagePath,
                              read.marks,
                              read.from,
                              read.byPosition,
                              read.recipe},
                      .read = std::move(whole)};
    RegionSet& set = revision.set;
    const std::optional<Size> shown = set.imageSize;
    set.imageSize = set.from.imageSize ? set.from.imageSize : shown;
    const auto inFileTerms = [&](Region region) {
        // Whoever reads the file by another rule wants the vertices kept under that one.
        if (const RegionFormat* format = set.from.format;
            region.rule == options.rule && format != nullptr && !format->holds.pixelsAlone) {
            region.rule = isBox(region) ? format->boxRule.value_or(format->rule) : format->rule;
        }
        if (shown && set.imageSize && shown != set.imageSize) {
            rescale(region, *shown, *set.imageSize);
        }
        return region;
    };

    std::unordered_map<std::uint64_t, const Region*> heirs(read.regions.size());
    for (const Region& before : read.regions) {
        heirs[before.origin] = nullptr;
    }
    std::unordered_set<std::string> freeIds;
    for (const std::shared_ptr<const Region>& region : regions) {
        const auto heir = heirs.find(region->origin);
        if (heir != heirs.end() && heir->second == nullptr) {
            heir->second = region.get();
        } else {
            freeIds.insert(revision.added.emplace_back(inFileTerms(*region)).identity.id);
        }
    }
    // An id is the original's, and not its copy's.
    for (const Region& before : read.regions) {
        freeIds.erase(before.identity.id);
    }
    for (Region& region : revision.added) {
        if (freeIds.erase(region.identity.id) == 0) {
            region.identity.id.clear();
        }
    }
    for (const Region& before : read.regions) {
        const Region* after = heirs[before.origin];
        if (after == nullptr || !sameLabel(before, *after)) {
            revision.changes.push_back(
                {inFileTerms(before),
                 after != nullptr ? std::optional(inFileTerms(*after)) : std::nullopt});
        }
    }
    reviseMarks(revision, read, marks);
    return revision;
}

Revision newFile(const std::string& path, RegionSet set) {
    return {
        .set = {.imageSize = set.imageSize, .imagePath = std::move(set.imagePath), .from = {path}},
        .added = std::move(set.regions),
        .addedMarks = std::move(set.marks)};
}

} // namespace txs::io::region_io
