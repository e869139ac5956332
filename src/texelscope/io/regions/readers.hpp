#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/regions/image_drafts.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/table.hpp"
#include "io/regions/yolo_classes.hpp"

/// One reader for each format. Each throws Error, and leaves naming the file to its caller.
/// So does the `notice` of the options that they are given, which is never null.
namespace txs::io::region_io {

/// A polygon, a list of them, OpenCV's contours, shapes by name, or a table's rows as objects.
ImageDrafts readPointList(JsonValue root, const RegionOptions& options);
/// Whether it is a list of such rows.
bool isJsonTable(JsonValue list);

bool isVia(JsonValue root);
ImageDrafts readVia(JsonValue root);
bool isViaHeader(const Cells& header);
ImageDrafts readViaTable(const Table& table);

bool isXml(std::string_view text);
ImageDrafts readCvat(std::string_view text, const RegionOptions& options);

Draft readLabelMe(const JsonObject& root, const std::string& path);

bool isGeoJson(const JsonObject& object);
Draft readGeoJson(JsonValue root);

/// Keeps an index, and reads an image's annotations when they are asked for.
std::unique_ptr<RegionSource> openCoco(Content content, JsonOutline outline, std::string path,
                                       RegionOptions options);

/// How many lines that are not blank may stand above the data in a text file.
inline constexpr int mostTitleLines = 50;

bool isYolo(std::string_view text);
Draft readYolo(std::string_view text, const YoloSet& set, const RegionOptions& options);

/// Whether a header names the columns of a shape.
bool hasTableHeader(std::string_view text);
ImageDrafts readTextTable(std::string_view text, const RegionOptions& options);

Draft readImageJRoi(std::string_view bytes, std::string_view fileName);
Draft readImageJZip(std::string_view bytes);

/// A region for each value that is not zero. `name` is for messages.
/// Its first frame.
Draft readLabelImage(std::string_view bytes, const std::string& name);
std::unique_ptr<RegionSource> openLabelImage(Content content, const std::string& path,
                                             const RegionOptions& options);

/// Any of the above, by content. `classes` is null for content that is not on disk.
std::unique_ptr<RegionSource> openContent(Content content, const std::string& path,
                                          const RegionOptions& options, ClassFinder* classes);

/// Matches per-image files to inputs by name.
std::unique_ptr<RegionSource> openFolder(std::string path, RegionOptions options);

} // namespace txs::io::region_io
