#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/regions/draft.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/yolo_classes.hpp"

/// One reader for each format. Each throws Error, and leaves naming the file to its caller.
namespace txs::io::region_io {

/// A polygon, a list of them, OpenCV's contours, or polygons by name.
Draft readPointList(JsonValue root);

Draft readLabelMe(const JsonObject& root, const std::string& path);

bool isGeoJson(const JsonObject& object);
Draft readGeoJson(JsonValue root);

/// Keeps an index, and reads an image's annotations when they are asked for.
std::unique_ptr<RegionSource> openCoco(Content content, JsonOutline outline, std::string path,
                                       RegionOptions options);

/// How many lines that are not blank may stand above the data in a text file.
inline constexpr int mostTitleLines = 50;

bool isYolo(std::string_view text);
Draft readYolo(std::string_view text, const ClassNames& classes);

/// Whether a header names the columns of the vertices.
bool hasVertexHeader(std::string_view text);
Draft readVertexTable(std::string_view text);

Draft readImageJRoi(std::string_view bytes, std::string_view fileName);
Draft readImageJZip(std::string_view bytes);

/// A region for each value that is not zero. `name` is for messages.
Draft readLabelImage(std::string_view bytes, const std::string& name);

/// Any of the above, by content. `classes` is null for content that is not on disk.
std::unique_ptr<RegionSource> openContent(Content content, const std::string& path,
                                          const RegionOptions& options, ClassFinder* classes);

/// Matches per-image files to inputs by name.
std::unique_ptr<RegionSource> openFolder(std::string path, RegionOptions options);

} // namespace txs::io::region_io
