#pragma once

#include <string>

#include "io/json.hpp"
#include "io/regions/format.hpp"

namespace txs::io::region_io {

const RegionFormat& geoJsonFormat();
std::string rewriteGeoJson(const Revision& revision, Writing& writing);

} // namespace txs::io::region_io

/// What GeoJSON's reader and writer share.
namespace txs::io::region_io::geojson {

/// In lower case.
std::string typeOf(const JsonObject& object);
bool isPointOrLine(std::string_view type);
bool isCollection(const JsonObject& object);
bool isFeature(const JsonObject& object);

} // namespace txs::io::region_io::geojson
