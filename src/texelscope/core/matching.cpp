#include "core/matching.hpp"

#include <algorithm>
#include <cmath>

#include "core/overlaps.hpp"
#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "core/words.hpp"

namespace txs {
namespace {

/// Beside a class id, a number is the name of the one region, unless names are classes.
bool hasClassName(const Region& region, bool namesAreClasses) {
    const std::string& id = region.identity.classId;
    return id.empty() ? namesAreClasses
                      : region.name != id &&
                            (namesAreClasses ||
                             region.name.find_first_not_of("0123456789") != std::string::npos);
}

/// A bitmap that lies within the area is shared, and not copied.
std::shared_ptr<const SpanMask> pixelsWithin(const Region& region, const Rect& area) {
    if (region.parts.size() == 1 && region.parts[0].bitmap) {
        if (const Rect bounds = region.parts[0].bitmap->bounds();
            intersect(bounds, area) == bounds) {
            return region.parts[0].bitmap;
        }
    }
    return std::make_shared<const SpanMask>(rasterize(region, area));
}

std::vector<MatchedRegion> unmatched(const ClassedRegions& side, const Rect& area,
                                     const ClassNames& names) {
    std::vector<MatchedRegion> all;
    all.reserve(side.regions.size());
    for (const Region& region : side.regions) {
        all.push_back({pixelsWithin(region, area), classOf(region, side.namesAreClasses, names)});
    }
    return all;
}

using MaskList = std::vector<const SpanMask*>;

MaskList masksOf(const std::vector<MatchedRegion>& side) {
    MaskList masks;
    masks.reserve(side.size());
    for (const MatchedRegion& region : side) {
        masks.push_back(region.pixels.get());
    }
    return masks;
}

MatchCounts countsOf(const MaskList& truth, const MaskList& found, std::uint64_t matched) {
    const SpanMask allTrue = unite(truth);
    const SpanMask allFound = unite(found);
    const std::uint64_t either = unite(allTrue, allFound).count();
    return {truth.size(), found.size(), matched, allTrue.count() + allFound.count() - either,
            either};
}

double shareOf(std::uint64_t part, std::uint64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : double{NAN};
}

} // namespace

void learnClasses(const ClassedRegions& side, ClassNames& names) {
    for (const Region& region : side.regions) {
        if (!region.identity.classId.empty() && hasClassName(region, side.namesAreClasses)) {
            names.try_emplace(region.identity.classId, region.name);
        }
    }
}

std::string classOf(const Region& region, bool namesAreClasses, const ClassNames& names) {
    if (hasClassName(region, namesAreClasses)) {
        return region.name;
    }
    const auto known = names.find(region.identity.classId);
    return known != names.end() ? known->second : region.identity.classId;
}

std::string classKey(std::string name) {
    return inLowerCase(std::move(name));
}

double MatchCounts::f1() const {
    return shareOf(2 * matched, truth + found);
}

double MatchCounts::pixelIou() const {
    return shareOf(sharedPixels, eitherPixels);
}

MatchCounts& MatchCounts::operator+=(const MatchCounts& more) {
    truth += more.truth;
    found += more.found;
    matched += more.matched;
    sharedPixels += more.sharedPixels;
    eitherPixels += more.eitherPixels;
    return *this;
}

std::vector<std::pair<std::string, MatchCounts>> Matching::byClass() const {
    struct Members {
        std::string name{};
        MaskList truth{};
        MaskList found{};
        std::uint64_t matched = 0;
    };
    std::map<std::string, Members> classes;
    const auto membersOf = [&](const std::string& name) -> Members& {
        return classes.try_emplace(classKey(name), Members{name}).first->second;
    };
    for (const MatchedRegion& region : truth) {
        const MatchedRegion* partner = region.partner ? &found[*region.partner] : nullptr;
        Members& members = membersOf(
            region.className.empty() && partner != nullptr ? partner->className : region.className);
        members.truth.push_back(region.pixels.get());
        if (partner != nullptr) {
            members.found.push_back(partner->pixels.get());
            ++members.matched;
        }
    }
    for (const MatchedRegion& region : found) {
        if (!region.partner) {
            membersOf(region.className).found.push_back(region.pixels.get());
        }
    }
    std::vector<std::pair<std::string, MatchCounts>> all;
    all.reserve(classes.size());
    for (const auto& [key, members] : classes) {
        all.emplace_back(members.name, countsOf(members.truth, members.found, members.matched));
    }
    return all;
}

Matching matchRegions(const ClassedRegions& truth, const ClassedRegions& found, const Rect& area,
                      const MatchOptions& options) {
    ClassNames names = options.names != nullptr ? *options.names : ClassNames();
    learnClasses(truth, names);
    learnClasses(found, names);
    Matching result{unmatched(truth, area, names), unmatched(found, area, names)};
    const MaskList trueMasks = masksOf(result.truth);
    const MaskList foundMasks = masksOf(result.found);
    const Overlaps all = overlaps(trueMasks, foundMasks);
    for (const Overlap& pair : all.pairs) {
        for (MatchedRegion* region : {&result.truth[pair.first], &result.found[pair.second]}) {
            region->iou = std::max(region->iou, all.iou(pair));
        }
    }
    bool parted = false;
    const std::vector<Overlap> pairs = matchOneToOne(all, options.iou, [&](const Overlap& pair) {
        const std::string& one = result.truth[pair.first].className;
        const std::string& other = result.found[pair.second].className;
        const bool agree = options.ignoreClasses || one.empty() || other.empty() ||
                           classKey(one) == classKey(other);
        parted = parted || !agree;
        return agree;
    });
    for (const Overlap& pair : pairs) {
        result.truth[pair.first].partner = pair.second;
        result.found[pair.second].partner = pair.first;
        result.truth[pair.first].iou = result.found[pair.second].iou = all.iou(pair);
    }
    if (parted) {
        result.partedByClass =
            std::max(matchOneToOne(all, options.iou).size(), pairs.size()) - pairs.size();
    }
    result.counts = countsOf(trueMasks, foundMasks, pairs.size());
    return result;
}

} // namespace txs
