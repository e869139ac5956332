#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/regions/format.hpp"
#include "io/regions/image_drafts.hpp"
#include "io/regions/json_scan.hpp"

namespace pugi {
class xml_document;
class xml_node;
} // namespace pugi

namespace txs::io::region_io {

class ClassFinder;

/// How many lines that are not blank may stand above the data in a text file.
inline constexpr int mostTitleLines = 50;

/// A file that the formats are asked about. Each view of it is made once, when it is first asked
/// for. Its calls throw Error, and leave naming the file to the caller.
class RegionFile {
public:
    /// `finder` is null for content that is not on disk.
    RegionFile(Content bytes, const std::string& name, const RegionOptions& given,
               ClassFinder* finder);
    ~RegionFile();

    /// By the first format that recognises it.
    std::unique_ptr<RegionSource> open();

    /// Of JSON, by one pass that holds none of it.
    JsonOutline& outline() { return outline_; }
    [[nodiscard]] bool isList() const;
    /// Whether the root, or the first item of a root list, has that key. Give it in lower case.
    [[nodiscard]] bool has(const std::string& key) const { return outline_.keys.contains(key); }
    JsonValue json();
    /// The root element.
    pugi::xml_node xml();
    /// Enough of a text to recognise it by.
    std::string_view top() { return content.all().substr(0, 1 << 20); }

    /// Each gives the file's notices. One image's regions serve every input.
    std::unique_ptr<RegionSource> sourceOf(Draft draft);
    std::unique_ptr<RegionSource> sourceOf(ImageDrafts drafts);

    Content content;
    const std::string& path;
    const RegionOptions& options;
    /// The same, with a `notice` that is never null and that names the file itself.
    RegionOptions reading;
    ClassFinder* classes;

private:
    [[nodiscard]] RegionFormat::Syntax decode();

    const RegionFormat* format_ = nullptr;
    JsonOutline outline_;
    std::optional<JsonDocument> json_;
    std::unique_ptr<pugi::xml_document> xml_;
};

/// For a file in a format that is not read. `what` is such as "this XML".
[[noreturn]] void refuseFormat(std::string_view what);

/// Whether it is a folder of files for each image. A Zarr store is one label image.
bool isLabelFolder(const std::string& path);

/// Matches per-image files to inputs by name.
std::unique_ptr<RegionSource> openFolder(std::string path, RegionOptions options);

/// One of a folder's files. There, an empty `.txt` file is YOLO's way to say that there is nothing.
std::unique_ptr<RegionSource> openFolderFile(const std::string& file, const RegionOptions& options,
                                             ClassFinder& classes);

} // namespace txs::io::region_io
