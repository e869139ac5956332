#include <cmath>
#include <functional>

#include "core/shape.hpp"
#include "io/regions/coco_geometry.hpp"
#include "io/regions/coco_rle.hpp"
#include "io/regions/coco_save.hpp"

namespace txs::io::region_io {
namespace {

Json flatPolygonJson(const Part& part) {
    std::vector<Json> numbers;
    for (const Point& vertex : part.rings[0]) {
        numbers.insert(numbers.end(), {vertex.x, vertex.y});
    }
    return Json::list(numbers);
}

/// Without the noise that subtraction leaves in the last digits.
double tidied(double value) {
    return std::round(value * 1e9) / 1e9;
}

Json cocoBoxJson(const Shape& box) {
    return Json::list({box.low.x, box.low.y, tidied(box.width()), tidied(box.height())});
}

} // namespace

CocoGeometry cocoGeometry(const Region& region, CocoStyle style, const RegionSet& set,
                          Losses& losses) {
    const Size size = neededSize(set, "COCO");
    const SpanMask pixels = pixelsOf(region, set);
    const bool runs = style == CocoStyle::RunString || style == CocoStyle::RunList;
    const auto parts = runs ? std::nullopt : partsFor(RegionFormat::Coco, region, set);
    if (!parts || !arePlainPolygons(*parts)) {
        if (!runs) {
            losses.addRedrawn(region, RegionFormat::Coco, "run-length masks");
        }
        const RunLengths lengths = runsFromMask(pixels, size);
        const Json counts = style == CocoStyle::RunList ? Json::listOf(lengths, std::identity())
                                                        : Json(runsToString(lengths));
        return {Json::object({{"size", Json::list({size.height, size.width})}, {"counts", counts}}),
                pixels.count(), cocoBoxJson(Shape::over(Shape::Kind::Rectangle, pixels.bounds()))};
    }
    const std::optional<Shape> shape = parts->size() == 1 ? shapeOf(parts->front()) : std::nullopt;
    if (style == CocoStyle::BoxAlone && shape && shape->kind == Shape::Kind::Rectangle) {
        return {std::nullopt, tidied(shape->width() * shape->height()), cocoBoxJson(*shape)};
    }
    if (shape && shape->kind == Shape::Kind::Ellipse) {
        losses.add("wrote {} as polygons: COCO has none", 1, "ellipse");
    }
    Part all;
    for (const Part& part : *parts) {
        all.rings.push_back(part.rings[0]);
    }
    Shape box = shapeAround(all, Shape::Kind::Rectangle);
    for (Point* corner : {&box.low, &box.high}) {
        *corner = {std::clamp<double>(corner->x, 0, size.width),
                   std::clamp<double>(corner->y, 0, size.height)};
    }
    return {Json::listOf(*parts, flatPolygonJson), pixels.count(), cocoBoxJson(box)};
}

Json newAnnotation(std::uint64_t id, const Json& imageId, const Json& categoryId,
                   const CocoGeometry& geometry) {
    // A results file has a score in place of an id.
    return Json::object({{id == 0 ? "score" : "id", id == 0 ? 1 : id},
                         {"image_id", imageId},
                         {"category_id", categoryId},
                         {"iscrowd", 0},
                         {"area", geometry.area},
                         {"bbox", geometry.box},
                         {"segmentation", geometry.segmentation.value_or(Json::list({}))}});
}

Json newCocoImage(const Json& id, const std::string& fileName, const RegionSet& set) {
    const Size size = neededSize(set, "COCO");
    return Json::object(
        {{"id", id}, {"file_name", fileName}, {"width", size.width}, {"height", size.height}});
}

CocoWriter::CocoWriter(const std::string& path, Writing& writing) : file_(path), writing_(writing) {
    for (const std::string& name : writing.classes) {
        categoryId(name);
    }
    // The annotations come first, so that they need not be held.
    put("{\n  \"annotations\": [");
}

void CocoWriter::put(std::string_view text) {
    file_.write(std::as_bytes(std::span(text)));
}

std::size_t CocoWriter::categoryId(const std::string& name) {
    const auto [category, isNew] = categoryIds_.try_emplace(name, categories_.size() + 1);
    if (isNew) {
        categories_.push_back(Json::object({{"id", category->second}, {"name", name}}));
    }
    return category->second;
}

void CocoWriter::add(const std::string& fileName, const Revision& image) {
    // An image that fails leaves nothing of itself behind.
    Json entry = newCocoImage(images_.size() + 1, fileName, image.set);
    noteUnheld(image, RegionFormat::Coco, writing_.losses);
    std::vector<CocoGeometry> geometries;
    geometries.reserve(image.added.size());
    for (const Region& region : image.added) {
        geometries.push_back(cocoGeometry(region, CocoStyle::Polygons, image.set, writing_.losses));
    }
    images_.push_back(std::move(entry));
    std::string text;
    for (std::size_t index = 0; index < geometries.size(); ++index) {
        text += annotations_++ == 0 ? "\n    " : ",\n    ";
        text += newAnnotation(annotations_, images_.size(), categoryId(image.added[index].name),
                              geometries[index])
                    .text();
    }
    put(text);
}

void CocoWriter::finish() {
    put("\n  ],");
    put(jsonFile({{"info", Json::object({})},
                  {"licenses", Json::list({})},
                  {"images", Json::list(images_, Json::Layout::LineEach)},
                  {"categories", Json::list(categories_, Json::Layout::LineEach)}})
            .substr(1));
    file_.commit();
}

} // namespace txs::io::region_io
