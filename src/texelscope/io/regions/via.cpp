// The VGG Image Annotator: the exports and projects of versions 1 and 2, and version 3's projects.

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "io/regions/delimited.hpp"
#include "io/regions/readers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

/// A list's items or an object's values: VIA has written either.
std::vector<JsonValue> viaItems(JsonValue value) {
    std::vector<JsonValue> items;
    if (value.isObject()) {
        for (const auto& [key, item] : JsonObject(value).members()) {
            items.push_back(item);
        }
    } else {
        for (const JsonValue item : value) {
            items.push_back(item);
        }
    }
    return items;
}

/// Text, or the boxes that are ticked.
std::string viaAttributeText(JsonValue value) {
    if (!value.isObject()) {
        return value.isArray() ? "" : std::string(trimmed(value.text()));
    }
    std::string ticked;
    for (const auto& [option, on] : JsonObject(value).members()) {
        if (viaAttributeText(on) == "true") {
            ticked += (ticked.empty() ? "" : "+") + option;
        }
    }
    return ticked;
}

/// Users name their own attributes, so failing a usual one it is the first that says anything.
std::string viaName(JsonValue attributes) {
    const JsonObject object(attributes);
    std::vector<JsonValue> values = viaItems(attributes);
    values.insert(values.begin(), {object["name"], object["label"], object["class"],
                                   object["category"], object["type"]});
    for (const JsonValue value : values) {
        if (std::string text = viaAttributeText(value); !text.empty()) {
            return text;
        }
    }
    return {};
}

std::optional<Part> viaPart(const JsonObject& shape, ImageDrafts& drafts) {
    const std::string kind = shape.required("name").text();
    const auto point = [&](std::string_view x, std::string_view y) {
        return Point{shape.required(x).number(), shape.required(y).number()};
    };
    if (isAnyOf(kind, {"point", "polyline"})) {
        return std::nullopt;
    }
    if (sameWord(kind, "rect")) {
        const Point corner = point("x", "y");
        const Point size = point("width", "height");
        return drafts.box(corner, {corner.x + size.x, corner.y + size.y});
    }
    if (isAnyOf(kind, {"circle", "ellipse"})) {
        return drafts.ellipse(point("cx", "cy"),
                              sameWord(kind, "circle") ? point("r", "r") : point("rx", "ry"),
                              shape.has("theta") ? shape["theta"].number() : 0, FillRule::OpenCv);
    }
    if (!sameWord(kind, "polygon")) {
        shape["name"].expected("a shape such as polygon, rect, circle or ellipse");
    }
    const JsonValue xs = shape.required("all_points_x");
    const JsonValue ys = shape.required("all_points_y");
    if (xs.size() != ys.size()) {
        ys.expected("a y for every x");
    }
    Ring ring(xs.size());
    for (std::size_t index = 0; index < ring.size(); ++index) {
        ring[index] = {xs[index].number(), ys[index].number()};
    }
    return ring.empty() ? std::nullopt : std::optional(drafts.polygon(std::move(ring)));
}

void addViaPart(std::optional<Part> part, std::string name, Draft& draft) {
    if (part) {
        draft.add(std::move(name), FillRule::OpenCv).parts.push_back(std::move(*part));
    } else {
        ++draft.withoutArea;
    }
}

/// The first number is the kind of shape.
std::optional<Part> via3Part(JsonValue xy, ImageDrafts& drafts) {
    enum : std::uint8_t { Dot = 1, Box, Circle, Ellipse, Line, Polyline, Polygon, ExtremeBox };
    std::vector<double> numbers;
    for (std::size_t index = 1; index < xy.size(); ++index) {
        numbers.push_back(xy[index].number());
    }
    switch (const int kind = xy[0].integer()) {
    case Dot:
    case Line:
    case Polyline:
        return std::nullopt;
    case Box:
        return drafts.shape(numbers, NumberLayout::CornerAndSize);
    case Circle:
    case Ellipse:
        return drafts.ellipse({xy[1].number(), xy[2].number()},
                              {xy[3].number(), xy[kind == Circle ? 3 : 4].number()}, 0,
                              FillRule::OpenCv);
    case Polygon:
        return drafts.shape(numbers, NumberLayout::Polygon);
    case ExtremeBox: {
        const Shape box =
            shapeAround(drafts.shape(numbers, NumberLayout::Polygon), Shape::Kind::Rectangle);
        return drafts.box(box.low, box.high);
    }
    default:
        xy.expected("a rectangle, circle, ellipse or polygon");
    }
}

/// Its values are by attribute number, and a chosen option is a number too.
std::string via3Name(JsonValue values, const JsonObject& attributes) {
    for (const auto& [id, value] : JsonObject(values).members()) {
        if (const std::string text = viaAttributeText(value); !text.empty()) {
            const JsonValue option = JsonObject(JsonObject(attributes[id])["options"])[text];
            return option.isString() ? option.text() : text;
        }
    }
    return {};
}

ImageDrafts readVia3(const JsonObject& root) {
    ImageDrafts drafts;
    std::unordered_map<std::string, std::string> files;
    for (const auto& [id, file] : JsonObject(root["file"]).members()) {
        drafts.of(files[id] = JsonObject(file).required("fname").text());
    }
    std::unordered_map<std::string, std::string> views;
    for (const auto& [id, view] : JsonObject(root["view"]).members()) {
        const JsonValue shown = JsonObject(view)["fid_list"];
        views[id] = shown.size() == 1 ? files[shown[0].identifier()] : "";
    }
    std::size_t number = 0;
    for (const JsonValue item : viaItems(root["metadata"])) {
        within("region", ++number, [&] {
            const JsonObject region(item);
            if (region["xy"].isEmpty()) {
                return;
            }
            const std::string& image = views[region["vid"].identifier()];
            if (image.empty() || !region["z"].isEmpty()) {
                throw Error("it is not drawn on one still image; annotate the frames as images");
            }
            addViaPart(via3Part(region["xy"], drafts),
                       via3Name(region["av"], JsonObject(root["attribute"])), drafts.of(image));
        });
    }
    return drafts;
}

bool isVia3(JsonValue root) {
    return root.isObject() && JsonObject(root)["view"].isObject() &&
           JsonObject(root)["file"].isObject() && JsonObject(root)["metadata"].isObject();
}

JsonValue viaImages(JsonValue root) {
    const JsonValue inProject =
        root.isObject() ? JsonObject(root)["_via_img_metadata"] : JsonValue();
    return inProject.isNull() ? root : inProject;
}

/// Version 1 starts its header with #.
std::size_t viaColumn(const Cells& header, std::string_view title) {
    return static_cast<std::size_t>(
        std::find_if(header.begin(), header.end(),
                     [&](std::string_view cell) {
                         return sameWord(cell.substr(cell.starts_with('#') ? 1 : 0), title);
                     }) -
        header.begin());
}

} // namespace

bool isVia(JsonValue root) {
    const JsonValue images = viaImages(root);
    const std::vector<JsonValue> items =
        images.isObject() ? viaItems(images) : std::vector{images.first()};
    if (isVia3(root) || items.empty() || !items[0].isObject()) {
        return isVia3(root);
    }
    const JsonObject image(items[0]);
    const std::vector<JsonValue> regions =
        image["regions"].isEmpty() ? std::vector<JsonValue>() : viaItems(image["regions"]);
    return image.has("filename") && image.has("regions") &&
           (regions.empty() || JsonObject(regions[0]).has("shape_attributes"));
}

ImageDrafts readVia(JsonValue root) {
    if (isVia3(root)) {
        return readVia3(JsonObject(root));
    }
    ImageDrafts drafts;
    for (const JsonValue item : viaItems(viaImages(root))) {
        const JsonObject image(item);
        const std::string name = image.required("filename").text();
        Draft& draft = drafts.of(name);
        if (!draft.regions.empty() && !image["regions"].isEmpty()) {
            throw Error(fmt::format("it has two images named {}; rename one", excerpt(name)));
        }
        std::size_t number = 0;
        for (const JsonValue entry : viaItems(image["regions"])) {
            within(fmt::format("image {}, region", excerpt(name)), ++number, [&] {
                // A deleted region may leave a null.
                if (const JsonObject region(entry); !entry.isNull()) {
                    addViaPart(viaPart(JsonObject(region.required("shape_attributes")), drafts),
                               viaName(region["region_attributes"]), draft);
                }
            });
        }
    }
    return drafts;
}

bool isViaHeader(const Cells& header) {
    return viaColumn(header, "region_shape_attributes") < header.size() &&
           viaColumn(header, "filename") < header.size();
}

ImageDrafts readViaTable(const Table& table) {
    const std::size_t file = viaColumn(table.header, "filename");
    const std::size_t shapes = viaColumn(table.header, "region_shape_attributes");
    const std::size_t attributes = viaColumn(table.header, "region_attributes");
    ImageDrafts drafts;
    table.rows([&](const Row& row) {
        if (row.cell(0).starts_with('#') && row.cell(shapes).empty()) {
            return;
        }
        within("line", row.line, [&] {
            const JsonDocument shape(row.cell(shapes));
            const JsonDocument named(row.cell(attributes).empty() ? "{}" : row.cell(attributes));
            Draft& draft = drafts.of(row.cell(file));
            if (!shape.root().isEmpty()) {
                addViaPart(viaPart(JsonObject(shape.root()), drafts), viaName(named.root()), draft);
            }
        });
    });
    return drafts;
}

} // namespace txs::io::region_io
