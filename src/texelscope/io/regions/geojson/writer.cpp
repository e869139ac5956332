#include <algorithm>

#include <fmt/core.h>

#include "core/outline.hpp"
#include "core/shape.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/geojson/geojson.hpp"
#include "io/regions/geojson/valid_polygons.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/text_patch.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace geojson {
namespace {

std::vector<Part> polygonsOf(const Region& region, const RegionSet& set, Writing& writing) {
    if (auto parts = partsFor(geoJsonFormat(), region, set, writing);
        parts && areValidPolygons(*parts)) {
        noteChangedPixels(geoJsonFormat(), region, set, writing.losses);
        return std::move(*parts);
    }
    writing.losses.addRedrawn(region, geoJsonFormat(), "traced outlines");
    return traceForCenter(pixelsOf(region, set));
}

void setPolygons(JsonEdit& geometry, const std::vector<Part>& parts) {
    const auto polygon = [](const Part& part) {
        return Json::listOf(part.rings, [](Ring ring) {
            ring.push_back(ring.front());
            return ringJson(ring);
        });
    };
    geometry.set("type", parts.size() > 1 ? "MultiPolygon" : "Polygon");
    geometry.set("coordinates",
                 parts.size() == 1 ? polygon(parts[0]) : Json::listOf(parts, polygon));
    const std::optional<Shape> shape = parts.size() == 1 ? shapeOf(parts[0]) : std::nullopt;
    // QuPath knows the first, and sees a rectangle for itself.
    for (const auto& [key, kind] :
         {std::pair{"isEllipse", Shape::Kind::Ellipse}, {"isRectangle", Shape::Kind::Rectangle}}) {
        shape && shape->kind == kind ? geometry.set(key, true) : geometry.remove(key);
    }
}

/// QuPath counts from 0, and has -1 for every channel.
void setPlane(JsonEdit& geometry, const StackPosition& position) {
    if (position != StackPosition{}) {
        const int z = position.z > 0 ? position.z : position.plane;
        geometry.set("plane", Json::object({{"c", position.c - 1},
                                            {"z", std::max(z - 1, 0)},
                                            {"t", std::max(position.t - 1, 0)}}));
    }
}

void updateBox(JsonEdit& object, const std::vector<Part>& parts) {
    if (object["bbox"].empty()) {
        return;
    }
    Part shells;
    for (const Part& part : parts) {
        shells.rings.push_back(part.rings[0]);
    }
    const Shape box = shapeAround(shells, Shape::Kind::Rectangle);
    parts.empty() ? object.remove("bbox")
                  : object.set("bbox", Json::list({box.low.x, box.low.y, box.high.x, box.high.y}));
}

/// The points and lines of a collection stay in it.
Json reshapedGeometry(const std::string& text, const std::vector<Part>& parts) {
    JsonEdit geometry(text);
    const JsonDocument json(text);
    const JsonValue members = JsonObject(json.root())["geometries"];
    if (members.isNull()) {
        setPolygons(geometry, parts);
        updateBox(geometry, parts);
        return geometry.result();
    }
    JsonEdit list(geometry["geometries"]);
    for (std::size_t index = 0; index < list.size(); ++index) {
        if (!isPointOrLine(typeOf(JsonObject(members[index])))) {
            list.remove(index);
        }
    }
    JsonEdit polygons("{}");
    setPolygons(polygons, parts);
    list.append(polygons.result());
    geometry.set("geometries", list.result());
    geometry.remove("bbox");
    return geometry.result();
}

Json colorJson(std::uint32_t rgb) {
    return Json::list({rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255});
}

Json featureJson(const Json& geometry, const Json::Members& properties,
                 const std::string& id = {}) {
    Json::Members members{
        {"type", "Feature"}, {"geometry", geometry}, {"properties", Json::object(properties)}};
    if (!id.empty()) {
        members.insert(members.begin() + 1, {"id", idJson(id)});
    }
    return Json::object(members);
}

Json classNamed(const std::string& name) {
    return Json::object({{"name", name}});
}

/// With `byClass`, its name is given as that of its class.
Json newFeature(const Region& region, bool byClass, const RegionSet& set, Writing& writing) {
    JsonEdit geometry("{}");
    setPolygons(geometry, polygonsOf(region, set, writing));
    setPlane(geometry, region.position);
    Json::Members properties{{"objectType", "annotation"}};
    properties.emplace_back(byClass ? "classification" : "name",
                            byClass ? classNamed(region.name) : Json(region.name));
    if (region.color) {
        properties.emplace_back("color", colorJson(*region.color));
    }
    Identity rest = region.identity;
    rest.id.clear();
    std::ranges::move(identityMembers(rest), std::back_inserter(properties));
    return featureJson(geometry.result(), properties, region.identity.id);
}

Json newFeature(const Mark& mark) {
    JsonEdit geometry("{}");
    const bool one = mark.points.size() == 1;
    geometry.set("type", one                             ? "Point"
                         : mark.kind == Mark::Kind::Line ? "LineString"
                                                         : "MultiPoint");
    geometry.set("coordinates",
                 one ? Json::list({mark.points[0].x, mark.points[0].y}) : ringJson(mark.points));
    setPlane(geometry, mark.position);
    Json::Members properties{{"objectType", "annotation"}, {"name", mark.name}};
    if (mark.width > 1) {
        properties.emplace_back(lineWidthKey, mark.width);
    }
    return featureJson(geometry.result(), properties);
}

/// Whether the feature's name is that of its class.
bool isNamedByClass(const JsonObject& feature) {
    const JsonObject properties(feature["properties"].isObject() ? feature["properties"]
                                                                 : JsonValue());
    return properties["name"].isEmpty() && !properties["classification"].isEmpty();
}

class FeatureList {
public:
    FeatureList(const Content& text, JsonItems list, const Revision& revision, Writing& writing)
        : text_(text), list_(std::move(list)), set_(revision.set), writing_(writing) {
        for (std::size_t index = 0;
             !revision.added.empty() && !byClass_ && index < list_.items.size(); ++index) {
            const std::string feature = textAt(index);
            if (lowerCase(feature).find("classification") != std::string::npos) {
                const JsonDocument json(feature);
                byClass_ = json.root().isObject() && isNamedByClass(JsonObject(json.root()));
            }
        }
        for (const Change& change : revision.changes) {
            apply(change);
        }
        for (const MarkChange& change : revision.markChanges) {
            apply(change);
        }
        for (const Region& region : revision.added) {
            changes_.appended.push_back(newFeature(region, byClass_, set_, writing_).text());
        }
        for (const Mark& mark : revision.addedMarks) {
            changes_.appended.push_back(newFeature(mark).text());
        }
    }

    [[nodiscard]] std::vector<Splice> splices() const {
        return spliceList(text_, list_.whole, list_.items, changes_);
    }

private:
    void apply(const MarkChange& change) {
        const JsonDocument json(textAt(change.index()));
        const JsonObject old(json.root());
        const std::string type =
            lowerCase((isFeature(old) ? JsonObject(old["geometry"]) : old)["type"].text());
        if (type == "geometrycollection") {
            throw Error("a line in a GeometryCollection is not written back; undo its edit, or "
                        "export the regions");
        }
        if (change.after.empty()) {
            changes_.replaced[change.index()] = std::nullopt;
            return;
        }
        JsonEdit feature = featureAt(change.index(), old);
        const Mark& first = change.after.front();
        if (!std::ranges::equal(change.before, change.after, {}, &Mark::points, &Mark::points)) {
            const auto line = [](const Mark& mark) { return ringJson(mark.points); };
            JsonEdit geometry(feature["geometry"]);
            geometry.set("coordinates", type == "multilinestring" ? Json::listOf(change.after, line)
                                        : type == "point"
                                            ? Json::list({first.points[0].x, first.points[0].y})
                                            : line(first));
            std::vector<Part> lines;
            for (const Mark& mark : change.after) {
                lines.push_back({{mark.points}});
            }
            updateBox(geometry, lines);
            updateBox(feature, lines);
            feature.set("geometry", geometry.result());
        }
        JsonEdit properties(feature["properties"].starts_with('{') ? feature["properties"] : "{}");
        const std::string unchanged = properties.result().text();
        // The lines of one feature have one name and one width.
        for (const Mark& mark : change.after) {
            if (std::ranges::count(change.before, mark.name, &Mark::name) == 0) {
                properties.set("name", mark.name);
            }
            setLineWidth(properties, change.before.front(), mark);
        }
        if (properties.result().text() != unchanged) {
            feature.set("properties", properties.result());
        }
        changes_.replaced[change.index()] = feature.result().text();
    }

    void apply(const Change& change) {
        const JsonDocument json(textAt(change.index()));
        if (!change.after) {
            changes_.replaced[change.index()] = std::nullopt;
            return;
        }
        const Region& before = change.before;
        const Region& after = *change.after;
        const JsonObject old(json.root());
        JsonEdit feature = featureAt(change.index(), old);
        if (isReshaped(before, after)) {
            const std::vector<Part> parts = polygonsOf(after, set_, writing_);
            feature.set("geometry", reshapedGeometry(feature["geometry"], parts));
            updateBox(feature, parts);
        }
        if (after.name != before.name || after.color != before.color) {
            JsonEdit properties(feature["properties"].starts_with('{') ? feature["properties"]
                                                                       : "{}");
            if (after.name != before.name && isNamedByClass(old)) {
                properties.set("classification",
                               old["properties"].isObject() &&
                                       JsonObject(old["properties"])["classification"].isString()
                                   ? Json(after.name)
                                   : classNamed(after.name));
            } else if (after.name != before.name) {
                properties.set("name", after.name);
            }
            if (after.color != before.color) {
                after.color ? properties.set("color", colorJson(*after.color))
                            : properties.remove("color");
            }
            feature.set("properties", properties.result());
        }
        changes_.replaced[change.index()] = feature.result().text();
    }

    [[nodiscard]] std::string textAt(std::size_t index) const {
        if (index >= list_.items.size()) {
            throw Error("it no longer has the feature that was edited; export the regions instead");
        }
        return text_.read(list_.items[index]);
    }

    /// A bare geometry becomes one.
    [[nodiscard]] JsonEdit featureAt(std::size_t index, const JsonObject& old) const {
        return JsonEdit(isFeature(old) ? textAt(index)
                                       : featureJson(Json::raw(textAt(index)), {}).text());
    }

    const Content& text_;
    JsonItems list_;
    ListChanges changes_;
    const RegionSet& set_;
    Writing& writing_;
    bool byClass_ = false;
};

std::string collectionOf(const Json& features) {
    return jsonFile({{"type", "FeatureCollection"}, {"features", features}});
}

std::string revisedText(std::string_view text, const Revision& revision, Writing& writing) {
    const auto revised = [&](const std::string& list) {
        TextPatch patch{Content(list)};
        patch.add(FeatureList(patch.text(), JsonEdit(list).ranges(), revision, writing).splices());
        return Json::raw(patch.bytes());
    };
    if (fromNextJsonValue(text).starts_with('[')) {
        return revised(std::string(text)).text();
    }
    JsonEdit root(text);
    if (root["features"].starts_with('[')) {
        root.set("features", revised(root["features"]));
        return root.result().text();
    }
    // One feature or geometry, which becomes a collection only if it must.
    const Json list = revised(fmt::format("[{}\n]", text));
    const JsonEdit features(list.text());
    if (features.size() != 1) {
        return collectionOf(list);
    }
    return revision.changes.empty() && revision.markChanges.empty() ? std::string(text)
                                                                    : features[0] + '\n';
}

} // namespace
} // namespace geojson

TextPatch patchGeoJson(Content file, const Revision& revision, Writing& writing) {
    noteUnheld(revision, geoJsonFormat(), writing.losses);
    TextPatch patch(std::move(file));
    const Content& text = patch.text();
    if (std::optional<JsonItems> features = scanJson(text).features) {
        patch.add(geojson::FeatureList(text, std::move(*features), revision, writing).splices());
    } else {
        const ByteRange all{0, text.size()};
        patch.add({{all, geojson::revisedText(text.read(all), revision, writing)}});
    }
    return patch;
}

void writeNewGeoJson(const std::string&, const RegionSet& set, Writing& writing, const Put& put) {
    noteUnheld(set, geoJsonFormat(), writing.losses);
    const std::size_t regions = set.regions.size();
    const auto feature = [&](std::size_t index) {
        return index < regions ? geojson::newFeature(set.regions[index], false, set, writing)
                               : geojson::newFeature(set.marks[index - regions]);
    };
    putWithList(geojson::collectionOf(Json::list({})), "features", regions + set.marks.size(),
                feature, put);
}

std::string rewriteGeoJson(const Revision& revision, Writing& writing) {
    return patchGeoJson(Content(revision.original.empty() ? geojson::collectionOf(Json::list({}))
                                                          : revision.original),
                        revision, writing)
        .bytes();
}

} // namespace txs::io::region_io
