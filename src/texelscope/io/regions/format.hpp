#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/regions/region_file.hpp"

namespace txs::io {

namespace region_io {
class RegionFile;
class SetWriter;
struct Revision;
struct Writing;
/// Takes a file's bytes, a piece at a time.
using Put = std::function<void(std::string_view)>;
} // namespace region_io

/// One entry of the catalogue of region formats. Each has a folder.
struct RegionFormat {
    enum class Syntax : std::uint8_t { Bytes, Json, Xml, Text };

    /// What it has a place for, beside a name and a shape.
    struct Holds {
        bool colours = false;
        bool positions = false;
        bool frames = false;
        bool marks = false;
        bool identity = false;
        /// It has no vertices at all.
        bool pixelsAlone = false;
        /// A region's name is its class.
        bool classes = false;
    };

    /// As `--to` takes it.
    std::string_view name{};
    /// For messages.
    std::string_view title{};
    /// Those that a folder is searched for. A new file gets the first.
    std::vector<std::string_view> extensions{};
    /// An output with one of them is in this format.
    bool ownsExtensions = false;
    /// Of its polygons.
    FillRule rule = FillRule::OpenCv;
    /// Of its boxes, if that is another.
    std::optional<FillRule> boxRule{};
    /// Its coordinates may be those of a map.
    bool geographic = false;

    /// It is asked only about files of that syntax. These two throw Error.
    Syntax syntax = Syntax::Json;
    bool (*recognises)(region_io::RegionFile&) = nullptr;
    std::unique_ptr<RegionSource> (*open)(region_io::RegionFile&) = nullptr;

    /// For a file of one image: its bytes after a revision. It throws Error.
    std::string (*rewrite)(const region_io::Revision&, region_io::Writing&) = nullptr;
    /// For a new one at that path, in place of `rewrite`, if it may be too large to hold.
    void (*writeNew)(const std::string&, const RegionSet&, region_io::Writing&,
                     const region_io::Put&) = nullptr;
    /// For a new file of many.
    std::unique_ptr<region_io::SetWriter> (*writeSet)(region_io::Writing&) = nullptr;
    /// Whether new files are written in it, and whether edits are saved to those that exist.
    bool converts = false;
    bool savesEdits = false;
    Holds holds{};
};

/// In the order in which they are asked, and in which a folder's files are preferred.
std::span<const RegionFormat* const> regionFormats();

/// Null unless regions are converted to it. The name may be in any letter case.
const RegionFormat* parseRegionFormat(std::string_view name);
const RegionFormat* regionFormatForPath(std::string_view path);
/// Of those.
std::vector<std::string_view> regionFormatNames();
/// "project, labelme, ... or imagej"
std::string regionFormatChoices();
/// "a project, COCO, ... or a label image": all that are read, or else those that save edits.
std::string regionFormatTitles(bool savingEdits = false);

/// Its place among the extensions of all formats, or SIZE_MAX.
std::size_t regionExtensionRank(std::string_view path);
std::span<const std::string_view> regionExtensions();

} // namespace txs::io
