// The VGG Image Annotator: the exports and projects of versions 1 and 2, and version 3's projects.

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "io/regions/delimited.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/table/table.hpp"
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

Ring viaVertices(const JsonObject& shape) {
    const JsonValue xs = shape.required("all_points_x");
    const JsonValue ys = shape.required("all_points_y");
    if (xs.size() != ys.size()) {
        ys.expected("a y for every x");
    }
    Ring ring(xs.size());
    for (std::size_t index = 0; index < ring.size(); ++index) {
        ring[index] = {xs[index].number(), ys[index].number()};
    }
    return ring;
}

void addViaShape(const JsonObject& shape, JsonValue attributes, ImageDrafts& drafts, Draft& draft) {
    const std::string kind(trimmed(shape.required("name").text()));
    const std::string name = viaName(attributes);
    if (viaItems(attributes).size() > 1) {
        draft.from.unread.insert("attributes");
    }
    const auto point = [&](std::string_view x, std::string_view y) {
        return Point{shape.required(x).number(), shape.required(y).number()};
    };
    const auto add = [&](Part part, FillRule rule = FillRule::OpenCv) {
        draft.add(name, rule).parts.push_back(std::move(part));
    };
    if (sameWord(kind, "point")) {
        draft.addMark(name, Mark::Kind::Points, {point("cx", "cy")});
    } else if (sameWord(kind, "rect")) {
        const Point corner = point("x", "y");
        const Point size = point("width", "height");
        add(drafts.box(corner, {corner.x + size.x, corner.y + size.y}), FillRule::Center);
    } else if (isAnyOf(kind, {"circle", "ellipse"})) {
        add(drafts.ellipse(point("cx", "cy"),
                           sameWord(kind, "circle") ? point("r", "r") : point("rx", "ry"),
                           shape.has("theta") ? shape["theta"].number() : 0, FillRule::OpenCv));
    } else if (!isAnyOf(kind, {"polygon", "polyline"})) {
        shape["name"].expected("a shape such as polygon, rect, circle or ellipse");
    } else if (Ring ring = viaVertices(shape); ring.empty() || sameWord(kind, "polyline")) {
        draft.addMark(name, Mark::Kind::Line, std::move(ring));
    } else {
        add(drafts.polygon(std::move(ring)));
    }
}

/// The first number is the kind of shape.
void addVia3Shape(JsonValue xy, const std::string& name, ImageDrafts& drafts, Draft& draft) {
    enum : std::uint8_t { Dot = 1, Box, Circle, Ellipse, Line, Polyline, Polygon, ExtremeBox };
    std::vector<double> numbers;
    for (std::size_t index = 1; index < xy.size(); ++index) {
        numbers.push_back(xy[index].number());
    }
    const int kind = xy[0].integer();
    if (kind == Dot || kind == Line || kind == Polyline) {
        draft.addMark(name, kind == Dot ? Mark::Kind::Points : Mark::Kind::Line, pairsOf(numbers));
        return;
    }
    Part part;
    if (kind == Box || kind == Polygon) {
        part = drafts.shape(numbers,
                            kind == Box ? NumberLayout::CornerAndSize : NumberLayout::Polygon);
    } else if (kind == Circle || kind == Ellipse) {
        part = drafts.ellipse({xy[1].number(), xy[2].number()},
                              {xy[3].number(), xy[kind == Circle ? 3 : 4].number()}, 0,
                              FillRule::OpenCv);
    } else if (kind == ExtremeBox) {
        const Shape box = shapeAround(drafts.polygon(pairsOf(numbers)), Shape::Kind::Rectangle);
        part = drafts.box(box.low, box.high);
    } else {
        xy.expected("a rectangle, circle, ellipse or polygon");
    }
    draft.add(name, kind == Box || kind == ExtremeBox ? FillRule::Center : FillRule::OpenCv)
        .parts.push_back(std::move(part));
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
            addVia3Shape(region["xy"], via3Name(region["av"], JsonObject(root["attribute"])),
                         drafts, drafts.of(image));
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
                    addViaShape(JsonObject(region.required("shape_attributes")),
                                region["region_attributes"], drafts, draft);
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
                addViaShape(JsonObject(shape.root()), named.root(), drafts, draft);
            }
        });
    });
    return drafts;
}

} // namespace

const RegionFormat& viaFormat() {
    static const RegionFormat format{
        .name = "via",
        .title = "VIA",
        .extensions = {".json"},
        .recognises = [](RegionFile& file) { return isVia(file.json()); },
        .open = [](RegionFile& file) { return file.sourceOf(readVia(file.json())); }};
    return format;
}

const RegionFormat& viaTableFormat() {
    static const RegionFormat format{
        .name = "via",
        .extensions = {".csv"},
        .syntax = RegionFormat::Syntax::Text,
        .recognises =
            [](RegionFile& file) {
                return file.options.columns.empty() && tableUnder(file.top(), isViaHeader);
            },
        .open =
            [](RegionFile& file) {
                return file.sourceOf(readViaTable(*tableUnder(file.content.all(), isViaHeader)));
            }};
    return format;
}

} // namespace txs::io::region_io
