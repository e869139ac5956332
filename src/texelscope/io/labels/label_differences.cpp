#include "io/labels/label_differences.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "io/regions/geojson/geojson.hpp"

namespace txs::io::region_io {
namespace {

/// New records follow those that were read.
std::uint64_t rankInFile(std::uint64_t origin) {
    return origin == 0 ? UINT64_MAX : origin;
}

std::uint64_t rankOfShared(const std::shared_ptr<const Region>& region) {
    return rankInFile(region->origin);
}

bool fitsFile(const ImageLabels& image, const LabelDifferences& differences) {
    const std::size_t count = image.set->regions.size();
    std::size_t changed = differences.changed.regions.size();
    for (const LabelDifferences::Run& run : differences.runs) {
        if (run.first > count || run.count > count - run.first || run.changed > changed) {
            return false;
        }
        changed -= run.changed;
    }
    return image.stamp == differences.stamp && count == differences.count;
}

/// Its place among the file's records becomes the origin of the one there.
template <typename Record> Record tracedTo(const std::vector<Record>& file, Record record) {
    const std::uint64_t place = record.origin;
    record.origin = place > 0 && place <= file.size() ? file[place - 1].origin : 0;
    return record;
}

} // namespace

bool isStoredAsDifferences(const ImageLabels& image, const Edition& saved) {
    constexpr std::size_t mostStored = 5000;
    const auto disordered = [](const auto& a, const auto& b) {
        return b->origin != 0 && rankOfShared(a) >= rankOfShared(b);
    };
    const Provenance& from = image.set->from;
    return image.set->regions.size() > mostStored && from.format == &geoJsonFormat() &&
           !from.readOnly &&
           std::ranges::adjacent_find(saved.regions, disordered) == saved.regions.end() &&
           std::ranges::is_sorted(saved.marks, {},
                                  [](const Mark& mark) { return rankInFile(mark.origin); });
}

LabelDifferences differencesOf(const RegionTarget& target, std::uint64_t stamp,
                               const Edition& saved, const Edition& now) {
    const SharedRegions& held = saved.regions;
    std::unordered_map<const Region*, std::size_t> added;
    for (std::size_t place = held.size(); place > 0 && held[place - 1]->origin == 0; --place) {
        added[held[place - 1].get()] = place - 1;
    }
    // Or else the number of them.
    const auto placeOf = [&](const Region& region) {
        if (region.origin == 0) {
            return added.contains(&region) ? added.at(&region) : held.size();
        }
        const auto found = std::ranges::lower_bound(held, region.origin, {}, rankOfShared);
        return found != held.end() && (*found)->origin == region.origin
                   ? static_cast<std::size_t>(found - held.begin())
                   : held.size();
    };
    LabelDifferences differences{target, stamp, held.size(), {{}}};
    for (const std::shared_ptr<const Region>& region : now.regions) {
        LabelDifferences::Run& run = differences.runs.back();
        const std::size_t next = run.first + run.count;
        if (run.changed == 0 && next < held.size() && held[next] == region) {
            ++run.count;
        } else if (const std::size_t place = placeOf(*region);
                   place < held.size() && held[place] == region) {
            differences.runs.push_back({place, 1});
        } else {
            Region changed = *region;
            changed.origin = place < held.size() ? place + 1 : 0;
            differences.changed.regions.push_back(std::make_shared<Region>(std::move(changed)));
            ++run.changed;
        }
    }
    std::map<std::uint64_t, std::uint64_t> markPlaces{{0, 0}};
    for (std::size_t place = 0; place < saved.marks.size(); ++place) {
        markPlaces.try_emplace(saved.marks[place].origin, place + 1);
    }
    for (const Mark& mark : now.marks) {
        differences.changed.marks.emplace_back(mark).origin = markPlaces[mark.origin];
    }
    return differences;
}

Edition withDifferences(const ImageLabels& image, const LabelDifferences& differences,
                        const std::function<void(const std::string&)>& notice) {
    const RegionSet& file = *image.set;
    Edition now;
    if (!fitsFile(image, differences)) {
        now = {shareRegions(image.set, file.regions), file.marks};
        for (const std::shared_ptr<const Region>& region : differences.changed.regions) {
            now.regions.push_back(std::make_shared<Region>(tracedTo({}, *region)));
        }
        for (const Mark& mark : differences.changed.marks) {
            if (std::ranges::find(file.marks, mark) == file.marks.end()) {
                now.marks.push_back(tracedTo({}, mark));
            }
        }
        if (notice) {
            notice(file.from.file + ": it has changed since those edits, so the regions that were "
                                    "drawn or edited are added to its own, and none is deleted");
        }
        return now;
    }
    auto changed = differences.changed.regions.begin();
    for (const LabelDifferences::Run& run : differences.runs) {
        for (std::size_t place = run.first; place < run.first + run.count; ++place) {
            now.regions.emplace_back(image.set, &file.regions[place]);
        }
        for (std::size_t left = run.changed; left > 0; --left, ++changed) {
            now.regions.push_back(std::make_shared<Region>(tracedTo(file.regions, **changed)));
        }
    }
    for (const Mark& mark : differences.changed.marks) {
        now.marks.push_back(tracedTo(file.marks, mark));
    }
    return now;
}

} // namespace txs::io::region_io
