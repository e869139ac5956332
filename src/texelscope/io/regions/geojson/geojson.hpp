#pragma once

#include <string>

#include "io/json.hpp"
#include "io/regions/format.hpp"
#include "io/regions/text_patch.hpp"

namespace txs::io::region_io {

struct Draft;

const RegionFormat& geoJsonFormat();
std::string rewriteGeoJson(const Revision& revision, Writing& writing);
/// The same for a file that need not be in memory, in place of the revision's `original`.
TextPatch patchGeoJson(Content file, const Revision& revision, Writing& writing);
void writeNewGeoJson(const std::string& path, const RegionSet& set, Writing& writing,
                     const Put& put);

} // namespace txs::io::region_io

/// What GeoJSON's reader and writer share.
namespace txs::io::region_io::geojson {

/// Reads the features of a skimmed list, some at a time, and on several threads if they are many.
/// `add` gets each with its place, from 1, and adds one region at most.
Draft readFeatures(const Content& file, const JsonItems& features, int threads,
                   void (*add)(JsonValue, std::size_t, Draft&));

/// In lower case.
std::string typeOf(const JsonObject& object);
bool isPointOrLine(std::string_view type);
bool isCollection(const JsonObject& object);
bool isFeature(const JsonObject& object);

} // namespace txs::io::region_io::geojson
