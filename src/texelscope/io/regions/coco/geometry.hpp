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

/// Of an annotation's text.
CocoStyle cocoStyleOf(const std::string& text);
/// In that style if it can hold the region, or else as polygons, or else as a string of runs.
CocoGeometry cocoGeometry(const Region& region, CocoStyle style, const RegionSet& set,
                          Writing& writing);
/// A list of one polygon.
Json cocoPolygonOf(const Shape& box);
/// The annotation's text, with the region's shape.
std::string withCocoGeometry(const std::string& text, const Region& region, const RegionSet& set,
                             Writing& writing);

/// All but the ids and the segmentation. A `result` always has a score.
Json::Members cocoMembers(const Identity& identity, const CocoGeometry& geometry, bool result);
Json newCocoImage(const Json& id, const std::string& fileName, Size size);

} // namespace txs::io::region_io
