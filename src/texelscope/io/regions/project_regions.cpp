#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "io/regions/identity_json.hpp"
#include "io/regions/project_json.hpp"

namespace txs::io::region_io {
namespace {

constexpr std::array positionKeys{
    std::pair{"c", &StackPosition::c}, std::pair{"z", &StackPosition::z},
    std::pair{"t", &StackPosition::t}, std::pair{"plane", &StackPosition::plane}};

std::string_view shapeKey(Shape::Kind kind) {
    return kind == Shape::Kind::Rectangle ? "rectangle" : "ellipse";
}

SpanMask spansFrom(JsonValue list, Draft& draft) {
    std::vector<Span> spans;
    for (const JsonValue item : list) {
        JsonValue::Iterator at = item.begin();
        const Span span{(*at).integer(), (*++at).integer(), (*++at).integer()};
        if (span.end <= span.begin) {
            item.expected("a span [y, begin, end] that ends after it begins");
        }
        draft.charge(2);
        checkVertex({static_cast<double>(span.begin), static_cast<double>(span.y)});
        checkVertex({span.end - 1.0, static_cast<double>(span.y)});
        spans.push_back(span);
    }
    return SpanMask::fromSpans(std::move(spans));
}

Part partFrom(const JsonObject& object, Draft& draft) {
    if (object.has("spans")) {
        return partOf(spansFrom(object["spans"], draft));
    }
    Part part;
    for (const JsonValue ring : object.required("rings")) {
        part.rings.push_back(draft.ringFrom(ring));
    }
    for (const Shape::Kind kind : {Shape::Kind::Rectangle, Shape::Kind::Ellipse}) {
        if (const Ring box = draft.ringFrom(object[shapeKey(kind)]); box.size() == 2) {
            part.shape = Shape::between(kind, box[0], box[1]);
        }
    }
    return part;
}

Json partJson(const Part& part) {
    if (part.bitmap) {
        return Json::object({{"spans", Json::listOf(part.bitmap->spans, [](const Span& span) {
                                  return Json::list({span.y, span.begin, span.end});
                              })}});
    }
    Json::Members members{{"rings", Json::listOf(part.rings, ringJson)}};
    if (const std::optional<Shape> shape = shapeOf(part)) {
        members.emplace_back(shapeKey(shape->kind), ringJson({shape->low, shape->high}));
    }
    return Json::object(members);
}

StackPosition positionFrom(JsonValue value) {
    const JsonObject object(value);
    StackPosition position;
    for (const auto& [key, axis] : positionKeys) {
        position.*axis = object.has(key) ? std::max(object[key].integer(), 0) : 0;
    }
    return position;
}

void addPosition(Json::Members& members, const StackPosition& position) {
    if (position != StackPosition{}) {
        Json::Members axes;
        for (const auto& [key, axis] : positionKeys) {
            axes.emplace_back(key, position.*axis);
        }
        members.emplace_back("position", Json::object(axes));
    }
}

std::size_t frameFrom(JsonValue value) {
    const std::optional<std::size_t> frame = frameNumber(value.number());
    if (!frame) {
        value.expected("a frame's number, from 0");
    }
    return *frame;
}

FrameScope framesFrom(const JsonObject& object, Draft& draft) {
    FrameScope scope{.namedFromOne = object["named_from_one"].boolean(false)};
    if (object.has("frame")) {
        scope.only = frameFrom(object["frame"]);
    }
    for (const JsonValue keys : object["tracks"]) {
        ShapeTrack& track = scope.tracks.emplace_back();
        for (const JsonValue item : keys) {
            const JsonObject key(item);
            track.push_back({frameFrom(key.required("frame")),
                             partFrom(JsonObject(key.required("part")), draft),
                             key.has("turn") ? key["turn"].number() : 0,
                             key["outside"].boolean(false)});
        }
        if (track.empty() || std::ranges::adjacent_find(track, std::greater_equal(),
                                                        &TrackKey::frame) != track.end()) {
            keys.expected("a track's keys, in rising order of frame");
        }
    }
    return scope;
}

Json trackKeyJson(const TrackKey& key) {
    Json::Members members{{"frame", key.frame}, {"part", partJson(key.part)}};
    if (key.turn != 0) {
        members.emplace_back("turn", key.turn);
    }
    if (key.outside) {
        members.emplace_back("outside", true);
    }
    return Json::object(members);
}

void addFrames(Json::Members& members, const FrameScope& scope) {
    if (scope.only) {
        members.emplace_back("frame", *scope.only);
    }
    if (scope.namedFromOne) {
        members.emplace_back("named_from_one", true);
    }
    if (!scope.tracks.empty()) {
        members.emplace_back("tracks", Json::listOf(scope.tracks, [](const ShapeTrack& track) {
                                 return Json::listOf(track, trackKeyJson);
                             }));
    }
}

} // namespace

std::optional<std::uint32_t> hexColorFrom(JsonValue value) {
    if (value.isNull()) {
        return std::nullopt;
    }
    const std::string text = value.text();
    std::uint32_t color = 0;
    if (text.size() != 7 || text[0] != '#' ||
        std::from_chars(text.data() + 1, text.data() + 7, color, 16).ptr != text.data() + 7) {
        value.expected("a colour such as \"#ff8800\"");
    }
    return color;
}

Mark markFrom(const JsonObject& object, Draft& draft) {
    const bool line = object.has("line");
    const JsonValue points = object.required(line ? "line" : "points");
    Mark mark{.name = object["name"].text(),
              .kind = line ? Mark::Kind::Line : Mark::Kind::Points,
              .points = draft.ringFrom(points),
              .width = object.has("width") ? object["width"].number() : 0,
              .position = positionFrom(object["position"]),
              .frames = framesFrom(object, draft)};
    if (mark.points.empty()) {
        points.expected("at least one vertex");
    }
    if (!(mark.width >= 0 && mark.width <= 0xFFFF)) {
        object["width"].expected("a width from 0 to 65535");
    }
    return mark;
}

Json markJson(const Mark& mark) {
    Json::Members members{{"name", mark.name}};
    if (mark.width > 0) {
        members.emplace_back("width", mark.width);
    }
    addPosition(members, mark.position);
    addFrames(members, *mark.frames);
    members.emplace_back(mark.kind == Mark::Kind::Line ? "line" : "points", ringJson(mark.points));
    return Json::object(members);
}

void readProjectRegion(const JsonObject& object, Draft& draft) {
    Region& region =
        draft.add(object["name"].text(), choiceFrom(object["rule"], parseFillRule, FillRule::OpenCv,
                                                    R"("opencv", "center" or "coco")"));
    region.color = hexColorFrom(object["color"]);
    region.visible = object["visible"].boolean(true);
    region.processed = object["processed"].boolean(true);
    region.position = positionFrom(object["position"]);
    region.identity = identityFrom(object);
    region.frames = framesFrom(object, draft);
    for (const JsonValue item : object.required("parts")) {
        region.parts.push_back(partFrom(JsonObject(item), draft));
    }
}

Json regionJson(const Region& region) {
    checkStorable(region);
    Json::Members members{
        {"name", region.name},
        {"rule", toString(region.rule)},
        {"color", region.color ? Json(fmt::format("#{:06x}", *region.color & 0xFFFFFF)) : Json()},
        {"visible", region.visible}};
    if (!region.processed) {
        members.emplace_back("processed", false);
    }
    std::ranges::move(identityMembers(region.identity), std::back_inserter(members));
    addPosition(members, region.position);
    addFrames(members, *region.frames);
    members.emplace_back("parts", Json::listOf(region.parts, partJson));
    return Json::object(members);
}

} // namespace txs::io::region_io
