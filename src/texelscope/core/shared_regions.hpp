#pragma once

#include <memory>
#include <vector>

#include "core/region.hpp"

namespace txs {

/// Regions that several holders share, so that an edit of one among many copies no other.
using SharedRegions = std::vector<std::shared_ptr<const Region>>;

/// Each keeps `owner` alive, which holds them all.
inline SharedRegions shareRegions(const std::shared_ptr<const void>& owner,
                                  const std::vector<Region>& regions) {
    SharedRegions shares;
    shares.reserve(regions.size());
    for (const Region& region : regions) {
        shares.emplace_back(owner, &region);
    }
    return shares;
}

inline SharedRegions shareRegions(std::vector<Region> regions) {
    const auto owner = std::make_shared<const std::vector<Region>>(std::move(regions));
    return shareRegions(owner, *owner);
}

inline std::vector<Region> copyRegions(const SharedRegions& shares) {
    std::vector<Region> regions;
    regions.reserve(shares.size());
    for (const std::shared_ptr<const Region>& region : shares) {
        regions.push_back(*region);
    }
    return regions;
}

} // namespace txs
