#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/rasterize.hpp"
#include "io/paths.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/project_file.hpp"
#include "io/regions/region_file.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace region_io {
namespace {

Losses writeAs(const std::string& path, RegionFormat format, const RegionSet& set) {
    switch (format) {
    case RegionFormat::LabelMe:
        return writeLabelMe(path, set);
    case RegionFormat::Coco:
        return writeCoco(path, set);
    case RegionFormat::Yolo:
        return writeYolo(path, set);
    case RegionFormat::GeoJson:
        return writeGeoJson(path, set);
    case RegionFormat::ImageJ:
        return writeImageJ(path, set);
    case RegionFormat::LabelImage:
        throw Error("regions are not converted to a label image; use mask --labels");
    case RegionFormat::Project:
        break;
    }
    writeProject(path,
                 {.image = set.imagePath, .imageSize = set.imageSize, .regions = set.regions});
    return {};
}

} // namespace

SpanMask pixelsOf(const Region& region, const RegionSet& set) {
    return rasterize(region, set.imageSize ? Rect::of(*set.imageSize) : pixelBounds(region));
}

bool suitsRule(const Region& region, FillRule rule, const RegionSet& set) {
    return region.rule == rule ||
           pixelsOf(region, set) == pixelsOf({.rule = rule, .parts = region.parts}, set);
}

bool isPlainPolygons(const Region& region) {
    return !region.parts.empty() &&
           std::all_of(region.parts.begin(), region.parts.end(), [](const Part& part) {
               return !part.bitmap && part.rings.size() == 1 && part.rings[0].size() >= 3;
           });
}

Size neededSize(const RegionSet& set, std::string_view format) {
    if (!set.imageSize) {
        throw Error(fmt::format("{} needs the image's size; name the image with --like", format));
    }
    return *set.imageSize;
}

void addLoss(Losses& losses, std::size_t regions, std::string_view wording) {
    if (regions > 0) {
        losses.push_back(fmt::format(fmt::runtime(wording), counted(regions, "region")));
    }
}

void Redrawn::add(const Region& region) {
    if (std::any_of(region.parts.begin(), region.parts.end(),
                    [](const Part& part) { return !part.rings.empty(); })) {
        ++(region.rule == rule_ ? forShape_ : forRule_);
    }
}

Losses Redrawn::losses(std::string_view storedAs) const {
    Losses lines;
    const std::string kept =
        fmt::format("kept the pixels of {{}} as {}, but not the vertices", storedAs);
    addLoss(lines, forRule_,
            fmt::format("{0}: {1} is read by the {2} rule; change to that rule (--rule {2}) to "
                        "keep the vertices instead",
                        kept, format_, toString(rule_)));
    addLoss(lines, forShape_,
            fmt::format("{}: {} polygons cannot hold such a shape", kept, format_));
    return lines;
}

} // namespace region_io

std::optional<RegionFormat> parseRegionFormat(std::string_view name) {
    constexpr std::array<std::string_view, 6> names{"project", "labelme", "coco",
                                                    "yolo",    "geojson", "imagej"};
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (sameWord(name, names[index])) {
            return static_cast<RegionFormat>(index);
        }
    }
    return std::nullopt;
}

std::optional<RegionFormat> regionFormatForPath(std::string_view path) {
    const std::string extension = extensionOf(path);
    if (extension == ".json") {
        return RegionFormat::Project;
    }
    if (extension == ".geojson") {
        return RegionFormat::GeoJson;
    }
    if (extension == ".zip" || extension == ".roi") {
        return RegionFormat::ImageJ;
    }
    return extension == ".txt" ? std::optional(RegionFormat::Yolo) : std::nullopt;
}

std::vector<std::string> writeRegions(const std::string& path, RegionFormat format,
                                      const RegionSet& regions) {
    std::vector<std::string> lines =
        region_io::blaming(path, [&] { return region_io::writeAs(path, format, regions); });
    for (std::string& line : lines) {
        line = fmt::format("{}: {}", path, line);
    }
    return lines;
}

} // namespace txs::io
