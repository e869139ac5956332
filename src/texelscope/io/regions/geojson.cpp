#include <algorithm>

#include "core/parse_number.hpp"
#include "io/regions/outline.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

std::string typeOf(const JsonObject& object) {
    return object["type"].isString() ? lowerCase(trimmed(object["type"].text())) : std::string();
}

bool isPointOrLine(std::string_view type) {
    return isAnyOf(type, {"point", "multipoint", "linestring", "multilinestring"});
}

void addPolygonPart(JsonValue rings, std::vector<Part>& parts, Draft& draft) {
    Part part;
    for (const JsonValue points : rings) {
        Ring& ring = part.rings.emplace_back(draft.ringFrom(points));
        if (ring.size() > 1 && ring.front() == ring.back()) {
            ring.pop_back();
        }
    }
    parts.push_back(std::move(part));
}

void addGeometry(const JsonObject& geometry, std::vector<Part>& parts, Draft& draft) {
    const std::string type = typeOf(geometry);
    if (type == "polygon") {
        addPolygonPart(geometry.required("coordinates"), parts, draft);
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

void addGeoJson(JsonValue value, Draft& draft) {
    if (value.isArray()) {
        std::size_t number = 0;
        for (const JsonValue item : value) {
            within("feature", ++number, [&] { addGeoJson(item, draft); });
        }
        return;
    }
    const JsonObject object(value);
    if (object.has("features") || typeOf(object) == "featurecollection") {
        addGeoJson(object.required("features"), draft);
        return;
    }
    Region region{.rule = FillRule::Center};
    const bool feature = object.has("geometry") || typeOf(object) == "feature";
    addGeometry(feature ? JsonObject(object["geometry"]) : object, region.parts, draft);
    if (!region.parts.empty()) {
        describeFeature(JsonObject(object["properties"]), region);
        draft.regions.push_back(std::move(region));
    }
}

/// GeoJSON takes a polygon's later rings for holes, which must lie apart and inside the first.
bool isShellWithHoles(const Part& part, const RegionSet& set) {
    if (part.bitmap || part.rings.empty() ||
        std::any_of(part.rings.begin(), part.rings.end(),
                    [](const Ring& ring) { return ring.size() < 3; })) {
        return false;
    }
    if (part.rings.size() == 1) {
        return true;
    }
    const auto area = [&](Part filled) {
        return pixelsOf({.rule = FillRule::Center, .parts = {std::move(filled)}}, set).count();
    };
    std::uint64_t total = area(part);
    for (std::size_t hole = 1; hole < part.rings.size(); ++hole) {
        total += area(partOf(part.rings[hole]));
    }
    return total == area(partOf(part.rings[0]));
}

Json geometryJson(const std::vector<Part>& parts) {
    const auto polygon = [](const Part& part) {
        return Json::listOf(part.rings, [](Ring ring) {
            ring.push_back(ring.front());
            return ringJson(ring);
        });
    };
    return Json::object(
        {{"type", parts.size() > 1 ? "MultiPolygon" : "Polygon"},
         {"coordinates", parts.size() == 1 ? polygon(parts[0]) : Json::listOf(parts, polygon)}});
}

} // namespace

bool isGeoJson(const JsonObject& object) {
    return object["features"].isArray() || object["geometry"].isObject() ||
           typeOf(object) == "feature" ||
           (object.has("type") && (object.has("coordinates") || object.has("geometries")));
}

Draft readGeoJson(JsonValue root) {
    Draft draft;
    addGeoJson(root, draft);
    return draft;
}

Losses writeGeoJson(const std::string& path, const RegionSet& set) {
    Redrawn redrawn("GeoJSON", FillRule::Center);
    std::vector<Json> features;
    for (const Region& region : set.regions) {
        const bool asDrawn =
            std::all_of(region.parts.begin(), region.parts.end(),
                        [&](const Part& part) { return isShellWithHoles(part, set); }) &&
            suitsRule(region, FillRule::Center, set);
        if (!asDrawn) {
            redrawn.add(region);
        }
        Json::Members properties{{"objectType", "annotation"}, {"name", region.name}};
        if (const auto rgb = region.color) {
            properties.emplace_back("color",
                                    Json::list({*rgb >> 16 & 255, *rgb >> 8 & 255, *rgb & 255}));
        }
        features.push_back(Json::object(
            {{"type", "Feature"},
             {"geometry",
              geometryJson(asDrawn ? region.parts : traceForCenter(pixelsOf(region, set)))},
             {"properties", Json::object(properties)}}));
    }
    writeFile(path, jsonFile({{"type", "FeatureCollection"},
                              {"features", Json::list(features, Json::Layout::LineEach)}}));
    return redrawn.losses("traced outlines");
}

} // namespace txs::io::region_io
