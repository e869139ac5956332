#pragma once

#include "io/json.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {

/// How an annotation would like to hold its shape.
enum class CocoStyle : std::uint8_t { Polygons, BoxAlone, RunString, RunList };

struct CocoGeometry {
    /// Nothing for a box alone.
    std::optional<Json> segmentation{};
    Json area{};
    Json box{};
};

/// In that style if it can hold the region, or else as polygons, or else as a string of runs.
CocoGeometry cocoGeometry(const Region& region, CocoStyle style, const RegionSet& set,
                          Losses& losses);

/// With no "id" if `id` is 0.
Json newAnnotation(std::uint64_t id, const Json& imageId, const Json& categoryId,
                   const CocoGeometry& geometry);
Json newCocoImage(const Json& id, const std::string& fileName, const RegionSet& set);

} // namespace txs::io::region_io
