#include "io/regions/readers.hpp"

namespace txs::io::region_io {
namespace {

bool isVertex(JsonValue value) {
    if (value.isObject()) {
        return JsonObject(value).has("x");
    }
    const JsonValue first = value.first();
    return !first.isNull() && !first.isArray() && !first.isObject();
}

/// OpenCV's (N, 1, 2) layout, which wraps each vertex in a list of its own.
bool isContour(JsonValue list) {
    if (!isVertex(list.first().first())) {
        return false;
    }
    for (const JsonValue item : list) {
        if (!isVertex(item.first()) || ++item.begin() != nullptr) {
            return false;
        }
    }
    return true;
}

bool isOneRing(JsonValue list) {
    return isVertex(list.first()) || isContour(list);
}

Ring plainRing(JsonValue list, Draft& draft) {
    const bool wrapped = isContour(list);
    Ring ring;
    for (const JsonValue item : list) {
        const JsonValue vertex = wrapped ? item.first() : item;
        // A longer list is a box or a flat polygon, which must not pass for its first two numbers.
        if (vertex.isArray() && ++ ++vertex.begin() != nullptr) {
            vertex.expected("a vertex such as [10, 20]");
        }
        ring.push_back(pointFrom(vertex));
    }
    return draft.accept(std::move(ring));
}

void addPolygon(std::string name, JsonValue list, Draft& draft) {
    if (list.begin() == nullptr) {
        ++draft.withoutArea;
        return;
    }
    Part part;
    if (isOneRing(list) || !list.first().isArray()) {
        part.rings.push_back(plainRing(list, draft));
    } else {
        for (const JsonValue ring : list) {
            part.rings.push_back(plainRing(ring, draft));
        }
    }
    draft.add(std::move(name), FillRule::OpenCv).parts.push_back(std::move(part));
}

void addNamedPolygon(const JsonObject& object, Draft& draft) {
    addPolygon(object[object.has("name") ? "name" : "label"].text(), object.required("points"),
               draft);
}

void addPolygonsByName(const JsonObject& object, Draft& draft) {
    for (const auto& [name, list] : object.members()) {
        if (!list.isArray() || !(isOneRing(list) || isOneRing(list.first()))) {
            throw Error("this JSON is not a project, a point list, LabelMe, COCO or GeoJSON; the "
                        "plainest region file is [[x, y], ...]");
        }
        addPolygon(name, list, draft);
    }
}

} // namespace

Draft readPointList(JsonValue root) {
    Draft draft;
    if (root.isObject()) {
        const JsonObject object(root);
        object.has("points") ? addNamedPolygon(object, draft) : addPolygonsByName(object, draft);
    } else if (isOneRing(root)) {
        addPolygon({}, root, draft);
    } else {
        std::size_t number = 0;
        for (const JsonValue item : root) {
            within("polygon", ++number, [&] {
                item.isObject() ? addNamedPolygon(JsonObject(item), draft)
                                : addPolygon({}, item, draft);
            });
        }
    }
    return draft;
}

} // namespace txs::io::region_io
