#include "io/regions/coco/geometry.hpp"

#include <algorithm>
#include <functional>

#include "core/run_lengths.hpp"
#include "io/regions/coco/annotation.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/text_patch.hpp"

namespace txs::io::region_io {
namespace {

Json flatPolygonJson(const Part& part) {
    std::vector<Json> numbers;
    for (const Point& vertex : part.rings[0]) {
        numbers.insert(numbers.end(), {vertex.x, vertex.y});
    }
    return Json::list(numbers);
}

Json cocoBoxJson(const Shape& box) {
    return Json::list(
        {tidied(box.low.x), tidied(box.low.y), tidied(box.width()), tidied(box.height())});
}

/// Nothing unless polygons can hold all of it.
std::optional<std::vector<Part>> cocoPolygons(const Region& region, const RegionSet& set,
                                              const Writing& writing) {
    std::vector<Part> polygons;
    for (const Part& part :
         partsFor(cocoFormat(), region, set, writing).value_or(std::vector<Part>())) {
        std::optional<Part> plain = withoutHoles(part, FillRule::Coco, set);
        if (!plain) {
            return std::nullopt;
        }
        polygons.push_back(std::move(*plain));
    }
    return polygons.empty() ? std::nullopt : std::optional(std::move(polygons));
}

} // namespace

CocoStyle cocoStyleOf(const std::string& text) {
    const JsonDocument json(text);
    const JsonObject annotation(json.root());
    const JsonValue segmentation = annotation["segmentation"];
    if (isBoxOnly(annotation)) {
        return CocoStyle::BoxAlone;
    }
    if (!segmentation.isObject()) {
        return CocoStyle::Polygons;
    }
    return JsonObject(segmentation)["counts"].isString() ? CocoStyle::RunString
                                                         : CocoStyle::RunList;
}

CocoGeometry cocoGeometry(const Region& region, CocoStyle style, const RegionSet& set,
                          Writing& writing) {
    if (style == CocoStyle::BoxAlone && isBox(region)) {
        const Shape box = boxUnder(FillRule::Coco, region, writing);
        return {std::nullopt, tidied(box.width() * box.height()), cocoBoxJson(box)};
    }
    const Size size = neededSize(set, "COCO");
    const bool runs = style == CocoStyle::RunString || style == CocoStyle::RunList;
    const auto parts = runs ? std::nullopt : cocoPolygons(region, set, writing);
    if (!parts) {
        if (!runs) {
            writing.losses.addRedrawn(region, cocoFormat(), "run-length masks");
        }
        const SpanMask pixels = pixelsOf(region, set);
        const RunLengths lengths = runsFromMask(pixels, size);
        const Json counts = style == CocoStyle::RunList ? Json::listOf(lengths, std::identity())
                                                        : Json(runsToString(lengths));
        return {Json::object({{"size", Json::list({size.height, size.width})}, {"counts", counts}}),
                pixels.count(), cocoBoxJson(Shape::over(Shape::Kind::Rectangle, pixels.bounds()))};
    }
    noteChangedPixels(cocoFormat(), region, set, writing.losses);
    if (shapeOf(region) && !isBox(region)) {
        writing.losses.add("wrote {} as polygons: COCO has none", 1, "ellipse");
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
    return {Json::listOf(*parts, flatPolygonJson),
            pixelsOf({.rule = FillRule::Coco, .parts = *parts}, set).count(), cocoBoxJson(box)};
}

Json cocoPolygonOf(const Shape& box) {
    return Json::list({flatPolygonJson(partOf(rectangleRing(
        {tidied(box.low.x), tidied(box.low.y)}, {tidied(box.high.x), tidied(box.high.y)})))});
}

std::string withCocoGeometry(const std::string& text, const Region& region, const RegionSet& set,
                             Writing& writing) {
    JsonEdit annotation(text);
    const CocoGeometry geometry = cocoGeometry(region, cocoStyleOf(text), set, writing);
    if (geometry.segmentation) {
        annotation.set("segmentation", *geometry.segmentation);
    }
    annotation.set("area", geometry.area);
    annotation.set("bbox", geometry.box);
    return annotation.result().text();
}

Json::Members cocoMembers(const Identity& identity, const CocoGeometry& geometry, bool result) {
    Json::Members members{
        {"iscrowd", identity.crowd ? 1 : 0}, {"area", geometry.area}, {"bbox", geometry.box}};
    if (identity.score || result) {
        members.emplace_back("score", identity.score.value_or(1));
    }
    if (identity.number > 0) {
        members.emplace_back("number", identity.number);
    }
    return members;
}

Json newCocoImage(const Json& id, const std::string& fileName, Size size) {
    return Json::object(
        {{"id", id}, {"file_name", fileName}, {"width", size.width}, {"height", size.height}});
}

} // namespace txs::io::region_io
