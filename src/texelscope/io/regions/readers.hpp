#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/image.hpp"
#include "io/regions/draft.hpp"

/// One reader for each format. Each throws Error, and leaves naming the file to its caller.
namespace txs::io::region_io {

/// A polygon, a list of them, OpenCV's contours, or polygons by name.
Draft readPointList(JsonValue root);

/// A region for each value that is not zero. `name` is for messages.
Draft readLabelImage(std::string_view bytes, const std::string& name);

} // namespace txs::io::region_io
