#include "io/regions/geojson/geojson.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/parse_number.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace geojson {

std::string typeOf(const JsonObject& object) {
    return object["type"].isString() ? lowerCase(trimmed(object["type"].text())) : std::string();
}

bool isPointOrLine(std::string_view type) {
    return isAnyOf(type, {"point", "multipoint", "linestring", "multilinestring"});
}

bool isCollection(const JsonObject& object) {
    return object.has("features") || typeOf(object) == "featurecollection";
}

bool isFeature(const JsonObject& object) {
    return object.has("geometry") || typeOf(object) == "feature";
}

namespace {

/// GeoJSON of 2008 names its coordinate system. Pixels have none, or a local one.
void checkSystem(const JsonObject& object) {
    if (!object["crs"].isObject() || !JsonObject(object["crs"])["properties"].isObject()) {
        return;
    }
    const JsonObject properties{JsonObject(object["crs"])["properties"]};
    const std::string name = properties.has("code")
                                 ? "EPSG:" + properties["code"].text()
                                 : properties[properties.has("name") ? "name" : "href"].text();
    const std::string lower = lowerCase(name);
    // 404000 is the code that map servers give to a plain picture.
    if (lower.find("404000") != std::string::npos) {
        return;
    }
    for (const char* authority :
         {"epsg", "crs84", "crs:84", "crs83", "crs27", "esri", "wgs", "iau", "ignf"}) {
        if (lower.find(authority) != std::string::npos) {
            throw Error(fmt::format(
                "its coordinates are on a map, in {}, and are not pixels; convert them with the "
                "image's geotransform, or burn them into a mask with gdal_rasterize",
                excerpt(name)));
        }
    }
}

StackPosition planeOf(const JsonObject& geometry) {
    const JsonObject plane(geometry["plane"].isObject() ? geometry["plane"] : JsonValue());
    const auto place = [&](std::string_view key) {
        const double index = plane[key].isArray() || plane[key].isObject()
                                 ? -1
                                 : parseNumber(plane[key].text()).value_or(-1);
        return index >= 0 && index < 1e9 ? static_cast<int>(index) + 1 : 0;
    };
    return {place("c"), place("z"), place("t")};
}

void addMarks(const JsonObject& geometry, const std::string& type, Draft& draft) {
    const JsonValue coordinates = geometry["coordinates"];
    const auto add = [&](Mark::Kind kind, Ring points) {
        if (!points.empty()) {
            draft.marks.push_back(
                {.kind = kind, .points = std::move(points), .position = planeOf(geometry)});
        }
    };
    try {
        if (type == "point") {
            add(Mark::Kind::Points, draft.accept({pointFrom(coordinates)}));
        } else if (type == "multilinestring") {
            for (const JsonValue line : coordinates) {
                add(Mark::Kind::Line, draft.ringFrom(line));
            }
        } else {
            add(type == "linestring" ? Mark::Kind::Line : Mark::Kind::Points,
                draft.ringFrom(coordinates));
        }
    } catch (const Error&) {
        // No figure depends on it, so the polygons are still read.
        draft.from.unread.insert("damaged lines or points");
    }
}

void addPolygonPart(JsonValue rings, std::vector<Part>& parts, Draft& draft) {
    Part part;
    for (const JsonValue points : rings) {
        Ring& ring = part.rings.emplace_back(draft.ringFrom(points));
        if (ring.size() > 1 && ring.front() == ring.back()) {
            ring.pop_back();
            ring.shrink_to_fit();
        }
    }
    parts.push_back(std::move(part));
}

void addGeometry(const JsonObject& geometry, std::vector<Part>& parts, Draft& draft) {
    checkSystem(geometry);
    const std::string type = typeOf(geometry);
    if (type == "polygon") {
        addPolygonPart(geometry.required("coordinates"), parts, draft);
        if (geometry.has("isEllipse") || geometry.has("isRectangle")) {
            Part& part = parts.back();
            part.shape = shapeAround(part, geometry.has("isEllipse") ? Shape::Kind::Ellipse
                                                                     : Shape::Kind::Rectangle);
            part.shape = shapeOf(part);
        }
    } else if (type == "multipolygon") {
        for (const JsonValue polygon : geometry.required("coordinates")) {
            addPolygonPart(polygon, parts, draft);
        }
    } else if (type == "geometrycollection") {
        for (const JsonValue member : geometry["geometries"]) {
            addGeometry(JsonObject(member), parts, draft);
        }
    } else if (isPointOrLine(type) || geometry.members().empty()) {
        ++draft.withoutArea;
        addMarks(geometry, type, draft);
    } else {
        geometry["type"].expected("a geometry's type, such as Polygon");
    }
}

/// QuPath writes [r, g, b], and before 0.4 a packed integer. Other tools' colours are left out.
std::optional<std::uint32_t> quPathColor(const JsonObject& object) {
    const JsonValue value = object[object.has("color") ? "color" : "colorRGB"];
    const auto bits = [](JsonValue number) -> std::optional<std::uint32_t> {
        const auto parsed =
            number.isArray() || number.isObject() ? std::nullopt : parseNumber(number.text());
        return parsed && *parsed > -0x1p32 && *parsed < 0x1p32
                   ? std::optional(static_cast<std::uint32_t>(static_cast<std::int64_t>(*parsed)))
                   : std::nullopt;
    };
    if (!value.isArray()) {
        return bits(value) ? std::optional(*bits(value) & 0xFFFFFF) : std::nullopt;
    }
    std::uint32_t color = 0;
    JsonValue::Iterator at = value.begin();
    for (int channel = 0; channel < 3; ++channel, ++at) {
        color = color << 8 | (bits(*at).value_or(0) & 0xFF);
    }
    return color;
}

void describeFeature(const JsonObject& properties, Region& region) {
    const JsonValue stated = properties["classification"];
    const JsonObject classification(stated.isObject() ? stated : JsonValue());
    std::string className = stated.isString() ? stated.text() : classification["name"].text();
    if (className.empty()) {
        for (const JsonValue level : classification["names"]) {
            className += (className.empty() ? "" : ": ") + level.text();
        }
    }
    region.name = properties["name"].text();
    if (region.name.empty()) {
        region.name = className;
    }
    region.color = quPathColor(properties);
    if (!region.color) {
        region.color = quPathColor(classification);
    }
}

/// `number` is the value's place in the file's list of features, or 0 above that list.
void addGeoJson(JsonValue value, std::size_t number, Draft& draft) {
    if (value.isArray()) {
        // Lists within lists are read, and not written back.
        draft.from.readOnly = draft.from.readOnly || number != 0;
        std::size_t count = 0;
        for (const JsonValue item : value) {
            within("feature", ++count, [&] { addGeoJson(item, count, draft); });
        }
        return;
    }
    const JsonObject object(value);
    checkSystem(object);
    if (isCollection(object)) {
        draft.from.readOnly = draft.from.readOnly || !object["features"].isArray();
        addGeoJson(object.required("features"), number, draft);
        return;
    }
    const JsonObject geometry = isFeature(object) ? JsonObject(object["geometry"]) : object;
    Region region{.rule = FillRule::Center,
                  .position = planeOf(geometry),
                  .origin = std::max<std::size_t>(number, 1)};
    const std::size_t marks = draft.marks.size();
    addGeometry(geometry, region.parts, draft);
    if (!region.parts.empty()) {
        const JsonObject properties(object["properties"]);
        describeFeature(properties, region);
        region.identity = identityFrom(properties);
        // Before 0.4, QuPath put the kind of object there.
        if (const std::string id = idFrom(object["id"]); !id.empty() && !id.ends_with("Object")) {
            region.identity.id = id;
        }
        draft.noteUnread(
            object, {"type", "id", "geometry", "properties", "bbox", "coordinates", "geometries"});
        draft.noteUnread(properties, {"name", "color", "colorRGB", "objectType", "object_type",
                                      "id", "class_id", "image_id", "score", "iscrowd", "number",
                                      properties.has("name") ? "name" : "classification"});
        draft.regions.push_back(std::move(region));
    }
    for (Mark& mark : std::span(draft.marks).subspan(marks)) {
        const JsonObject properties(object["properties"].isObject() ? object["properties"]
                                                                    : JsonValue());
        mark.name = properties["name"].isString() ? properties["name"].text() : std::string();
        mark.width = lineWidthIn(properties);
        mark.origin = std::max<std::size_t>(number, 1);
    }
}

/// Since 2016 GeoJSON names no system, and means longitude and latitude. Within their ranges, a
/// shape that is smaller than a pixel, or lies before the first one, was hardly drawn on an image.
bool looksLikeDegrees(const std::vector<Region>& regions) {
    bool unlikely = false;
    for (const Region& region : regions) {
        for (const Part& part : region.parts) {
            const Shape box = shapeAround(part, Shape::Kind::Rectangle);
            if (!(box.low.x >= -180 && box.high.x <= 180 && box.low.y >= -90 && box.high.y <= 90)) {
                return false;
            }
            const bool tiny =
                box.width() > 0 && box.height() > 0 && std::max(box.width(), box.height()) < 1;
            unlikely = unlikely || tiny || (box.width() > 0 && (box.high.x < 0 || box.high.y < 0));
        }
    }
    return unlikely;
}

bool isGeoJson(RegionFile& file) {
    if (file.outline().features) {
        return true;
    }
    const JsonValue first = file.isList() ? file.json().first() : file.json();
    const JsonObject object(first.isObject() ? first : JsonValue());
    return object["features"].isArray() || object["geometry"].isObject() ||
           typeOf(object) == "feature" ||
           (object.has("type") && (object.has("coordinates") || object.has("geometries")));
}

Draft readGeoJson(RegionFile& file) {
    Draft draft;
    if (const JsonOutline& outline = file.outline(); outline.features) {
        if (const auto system = outline.members.find("crs"); system != outline.members.end()) {
            const JsonDocument root(
                Json::object({{"crs", Json::raw(file.content.text(system->second))}}).text());
            checkSystem(JsonObject(root.root()));
        }
        draft = readFeatures(file.content, *outline.features, file.options.threads, addGeoJson);
    } else {
        addGeoJson(file.json(), 0, draft);
    }
    if (looksLikeDegrees(draft.regions)) {
        draft.doubt = "its coordinates look like longitude and latitude, but are read as pixels; "
                      "if they are on a map, convert them with the image's geotransform";
    } else {
        draft.doubtPositions("QuPath", "object");
    }
    return draft;
}

} // namespace
} // namespace geojson

const RegionFormat& geoJsonFormat() {
    static const RegionFormat format{
        .name = "geojson",
        .title = "GeoJSON",
        .extensions = {".geojson"},
        .ownsExtensions = true,
        .rule = FillRule::Center,
        .geographic = true,
        .recognises = geojson::isGeoJson,
        .open = [](RegionFile& file) { return file.sourceOf(geojson::readGeoJson(file)); },
        .rewrite = rewriteGeoJson,
        .writeNew = writeNewGeoJson,
        .converts = true,
        .savesEdits = true,
        .holds = {.colours = true, .positions = true, .marks = true, .identity = true}};
    return format;
}

} // namespace txs::io::region_io
