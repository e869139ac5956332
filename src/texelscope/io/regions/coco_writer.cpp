#include <map>

#include "io/file.hpp"
#include "io/paths.hpp"
#include "io/regions/coco_rle.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {
namespace {

Json flatPolygonsJson(const Region& region) {
    return Json::listOf(region.parts, [](const Part& part) {
        std::vector<Json> numbers;
        for (const Point& vertex : part.rings[0]) {
            numbers.insert(numbers.end(), {vertex.x, vertex.y});
        }
        return Json::list(numbers);
    });
}

Json runLengthJson(const SpanMask& pixels, Size size) {
    return Json::object({{"size", Json::list({size.height, size.width})},
                         {"counts", runsToString(runsFromMask(pixels, size))}});
}

} // namespace

Losses writeCoco(const std::string& path, const RegionSet& set) {
    const Size size = neededSize(set, "COCO");
    Redrawn redrawn("COCO", FillRule::Center);
    std::map<std::string, std::size_t> categoryIds;
    std::vector<Json> categories;
    std::vector<Json> annotations;
    for (const Region& region : set.regions) {
        const auto [category, isNew] = categoryIds.try_emplace(region.name, categories.size() + 1);
        if (isNew) {
            categories.push_back(Json::object({{"id", category->second}, {"name", region.name}}));
        }
        const bool asDrawn = isPlainPolygons(region) && suitsRule(region, FillRule::Center, set);
        if (!asDrawn) {
            redrawn.add(region);
        }
        const SpanMask pixels = pixelsOf(region, set);
        const Rect box = pixels.bounds();
        annotations.push_back(Json::object(
            {{"id", annotations.size() + 1},
             {"image_id", 1},
             {"category_id", category->second},
             {"iscrowd", 0},
             {"area", pixels.count()},
             {"bbox", Json::list({box.x, box.y, box.width, box.height})},
             {"segmentation", asDrawn ? flatPolygonsJson(region) : runLengthJson(pixels, size)}}));
    }
    const Json image = Json::object({{"id", 1},
                                     {"file_name", nameOf(set.imagePath)},
                                     {"width", size.width},
                                     {"height", size.height}});
    writeFile(path, jsonFile({{"info", Json::object({})},
                              {"licenses", Json::list({})},
                              {"images", Json::list({image})},
                              {"categories", Json::list(categories, Json::Layout::LineEach)},
                              {"annotations", Json::list(annotations, Json::Layout::LineEach)}}));
    return redrawn.losses("run-length masks");
}

} // namespace txs::io::region_io
