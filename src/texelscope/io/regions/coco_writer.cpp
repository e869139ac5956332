#include <map>

#include <fmt/core.h>

#include "io/file.hpp"
#include "io/paths.hpp"
#include "io/regions/coco_rle.hpp"
#include "io/regions/json_text.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {
namespace {

std::string flatPolygonsText(const Region& region) {
    std::vector<std::string> polygons;
    for (const Part& part : region.parts) {
        std::vector<std::string> vertices;
        for (const Point& vertex : part.rings[0]) {
            vertices.push_back(fmt::format("{}, {}", vertex.x, vertex.y));
        }
        polygons.push_back(jsonList(vertices));
    }
    return jsonList(polygons);
}

std::string runLengthText(const SpanMask& pixels, Size size) {
    return fmt::format(R"({{"size": [{}, {}], "counts": {}}})", size.height, size.width,
                       jsonString(runsToString(runsFromMask(pixels, size))));
}

} // namespace

Losses writeCoco(const std::string& path, const RegionSet& set) {
    const Size size = neededSize(set, "COCO");
    Redrawn redrawn("COCO", FillRule::Center);
    std::map<std::string, std::size_t> categoryIds;
    std::vector<std::string> categories;
    std::vector<std::string> annotations;
    for (const Region& region : set.regions) {
        const auto [category, isNew] = categoryIds.try_emplace(region.name, categories.size() + 1);
        if (isNew) {
            categories.push_back(fmt::format(R"({{"id": {}, "name": {}}})", category->second,
                                             jsonString(region.name)));
        }
        const bool asDrawn = isPlainPolygons(region) && suitsRule(region, FillRule::Center, set);
        if (!asDrawn) {
            redrawn.add(region);
        }
        const SpanMask pixels = pixelsOf(region, set);
        const Rect box = pixels.bounds();
        annotations.push_back(fmt::format(
            R"({{"id": {}, "image_id": 1, "category_id": {}, "iscrowd": 0, "area": {}, )"
            R"("bbox": [{}, {}, {}, {}], "segmentation": {}}})",
            annotations.size() + 1, category->second, pixels.count(), box.x, box.y, box.width,
            box.height, asDrawn ? flatPolygonsText(region) : runLengthText(pixels, size)));
    }
    writeFile(path, fmt::format(R"({{
  "info": {{}},
  "licenses": [],
  "images": [{{"id": 1, "file_name": {}, "width": {}, "height": {}}}],
  "categories": {},
  "annotations": {}
}}
)",
                                jsonString(nameOf(set.imagePath)), size.width, size.height,
                                jsonLines(categories, 2), jsonLines(annotations, 2)));
    return redrawn.losses("run-length masks");
}

} // namespace txs::io::region_io
