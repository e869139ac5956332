#include <cmath>
#include <map>

#include <fmt/core.h>

#include "io/image/image_file.hpp"
#include "io/paths.hpp"
#include "io/regions/base64.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/labelme/labelme.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

Part maskShapePart(const JsonObject& shape, const Ring& points, Draft& draft) {
    const std::string png = fromBase64(shape.required("mask").text());
    SpanMask pixels;
    try {
        pixels = SpanMask::fromImage(decodeImage(png, "its mask").view());
    } catch (const FileError& error) {
        // The file at fault is the one that holds the mask.
        throw Error(error.what());
    }
    draft.charge(2 * pixels.spans.size());
    // labelme rounds the corner toward zero.
    const Point corner = boxRing(points[0], points[1])[0];
    pixels = pixels.moved(static_cast<int>(corner.x), static_cast<int>(corner.y));
    const Rect bounds = pixels.bounds();
    checkVertex({bounds.right() - 1.0, bounds.bottom() - 1.0});
    return partOf(std::move(pixels));
}

std::optional<Part> labelMePart(const JsonObject& shape, Draft& draft) {
    const std::string type = std::string(trimmed(shape["shape_type"].text()));
    Ring points = draft.ringFrom(shape["points"]);
    if (points.empty() || isAnyOf(type, {"point", "points", "line", "linestrip"})) {
        if (!points.empty()) {
            draft.marks.push_back(
                {shape["label"].text(),
                 isAnyOf(type, {"line", "linestrip"}) ? Mark::Kind::Line : Mark::Kind::Points,
                 std::move(points), lineWidthIn(shape)});
        }
        return std::nullopt;
    }
    if (isAnyOf(type, {"", "polygon", "oriented_rectangle", "rotation"}) ||
        (sameWord(type, "rectangle") && points.size() == 4)) {
        Part part = partOf(std::move(points));
        if (sameWord(type, "rectangle")) {
            part.shape = shapeAround(part, Shape::Kind::Rectangle);
            part.shape = shapeOf(part);
        }
        return part;
    }
    if (!isAnyOf(type, {"rectangle", "circle", "mask"})) {
        shape["shape_type"].expected("a shape_type such as polygon, rectangle, circle or mask");
    }
    if (points.size() != 2) {
        shape["points"].expected(fmt::format("two points for a {}", type));
    }
    if (sameWord(type, "mask")) {
        return maskShapePart(shape, points, draft);
    }
    if (sameWord(type, "rectangle")) {
        draft.charge(2);
        return shapePart(Shape::between(Shape::Kind::Rectangle, points[0], points[1]),
                         FillRule::OpenCv);
    }
    const Point centre = points[0];
    const double radius = std::hypot(points[1].x - centre.x, points[1].y - centre.y);
    Part circle = partOf(draft.accept(ellipseRing(centre, {radius, 0}, {0, radius})));
    circle.shape = shapeAround(circle, Shape::Kind::Ellipse);
    return circle;
}

Draft readLabelMe(const JsonObject& root, const std::string& path) {
    Draft draft{.imageSize = sizeFrom(root["imageWidth"], root["imageHeight"]),
                .imagePath =
                    resolvedPath(withForwardSlashes(root["imagePath"].text()), folderOf(path))};
    draft.noteUnread(root, {"version", "shapes", "imagePath", "imageWidth", "imageHeight"});
    std::map<std::pair<std::string, std::string>, std::size_t> groups;
    std::size_t number = 0;
    for (const JsonValue item : root["shapes"]) {
        within("shape", ++number, [&] {
            const JsonObject shape(item);
            const std::size_t marks = draft.marks.size();
            std::optional<Part> part = labelMePart(shape, draft);
            if (draft.marks.size() > marks) {
                draft.marks.back().origin = number;
            }
            draft.noteUnread(shape,
                             {"label", "points", "shape_type", "mask", "group_id", "id", "class_id",
                              "image_id", "score", "iscrowd", "number", lineWidthKey});
            if (!part) {
                ++draft.withoutArea;
                return;
            }
            const std::string label = shape["label"].text();
            const std::string group = shape["group_id"].identifier();
            std::size_t index = draft.regions.size();
            if (!group.empty()) {
                index = groups.try_emplace({label, group}, index).first->second;
            }
            if (index == draft.regions.size()) {
                Region& region = draft.add(label, FillRule::OpenCv);
                region.origin = number;
                region.identity = identityFrom(shape);
                region.identity.id = shape.has("id") ? region.identity.id : group;
            }
            draft.regions[index].parts.push_back(std::move(*part));
        });
    }
    return draft;
}

} // namespace

const RegionFormat& labelMeFormat() {
    static const RegionFormat format{.name = "labelme",
                                     .title = "LabelMe",
                                     .extensions = {".json"},
                                     .recognises =
                                         [](RegionFile& file) {
                                             return !file.isList() && file.has("shapes") &&
                                                    JsonObject(file.json()).has("shapes");
                                         },
                                     .open =
                                         [](RegionFile& file) {
                                             return file.sourceOf(
                                                 readLabelMe(JsonObject(file.json()), file.path));
                                         },
                                     .rewrite = rewriteLabelMe,
                                     .converts = true,
                                     .savesEdits = true,
                                     .holds = {.marks = true, .identity = true, .classes = true}};
    return format;
}

} // namespace txs::io::region_io
