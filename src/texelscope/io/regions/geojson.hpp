#pragma once

#include <string>

#include "io/json.hpp"

/// What GeoJSON's reader and writer share.
namespace txs::io::region_io::geojson {

/// In lower case.
std::string typeOf(const JsonObject& object);
bool isPointOrLine(std::string_view type);
bool isCollection(const JsonObject& object);
bool isFeature(const JsonObject& object);

} // namespace txs::io::region_io::geojson
