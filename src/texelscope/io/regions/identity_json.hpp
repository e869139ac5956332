#pragma once

#include "core/region.hpp"
#include "io/json.hpp"

/// A region's identity among the members of a JSON object, spelt alike in every format that takes
/// members of our own: id, class_id, image_id, score, iscrowd and number.
namespace txs::io::region_io {

/// A whole number, or else a string.
Json idJson(const std::string& id);
/// Only what it has.
Json::Members identityMembers(const Identity& identity);
/// Passes over a member that holds something else, as another tool's may.
Identity identityFrom(const JsonObject& object);
/// Empty unless it is a number or a string.
std::string idFrom(JsonValue value);

} // namespace txs::io::region_io
