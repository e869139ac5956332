#include "engine/picture/region_selection.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "io/strings.hpp"

namespace txs::engine {
namespace {

/// Empty if they are not known without an image.
std::vector<std::string> knownRegionNames(io::RegionSource& source) {
    if (source.isPerImage() || source.isPerFrame()) {
        return source.classes();
    }
    std::vector<std::string> names;
    try {
        const std::shared_ptr<const io::RegionSet> set = source.regionsFor({});
        for (const Region& region : set->regions) {
            names.push_back(region.name);
        }
    } catch (const FileError&) {
        return {}; // It needs the image's size, or the batch reports it in its turn.
    }
    return names;
}

/// An object that was found inside regions is chosen with its parent.
const std::string& nameToSelect(const Region& region) {
    return region.kin->parent.empty() ? region.name : region.kin->parent;
}

} // namespace

std::shared_ptr<const io::RegionSet>
RegionSelection::of(const std::shared_ptr<const io::RegionSet>& all, bool toChange) {
    const std::lock_guard lock(mutex_);
    if (std::pair(all, toChange) != lastAsked_) {
        auto kept = std::make_shared<io::RegionSet>(*all);
        std::erase_if(kept->regions,
                      [&](const Region& region) { return !names_.contains(nameToSelect(region)); });
        for (Region& region : kept->regions) {
            region.processed = region.processed || toChange;
            unseen_.erase(nameToSelect(region));
        }
        lastAsked_ = {all, toChange};
        lastGiven_ = std::move(kept);
    }
    return lastGiven_;
}

std::set<std::string> RegionSelection::unseen() const {
    const std::lock_guard lock(mutex_);
    return unseen_;
}

void checkRegionName(io::RegionSource& source, const std::string& name) {
    const std::vector<std::string> names = knownRegionNames(source);
    if (names.empty() || std::ranges::find(names, name) != names.end()) {
        return;
    }
    constexpr std::size_t mostListed = 8;
    const std::set<std::string> distinct(names.begin(), names.end());
    std::string list;
    std::size_t listed = 0;
    for (const std::string& other : distinct) {
        if (listed++ < mostListed || io::sameWord(other, name)) {
            list += (list.empty() ? "" : ", ") + io::excerpt(other);
        }
    }
    throw UsageError(fmt::format("no region is named {}; there are {}{}", io::excerpt(name), list,
                                 listed > mostListed ? " and more" : ""));
}

} // namespace txs::engine
