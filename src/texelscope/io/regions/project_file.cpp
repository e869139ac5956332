#include "io/regions/project_file.hpp"

#include <array>
#include <charconv>
#include <functional>

#include <fmt/core.h>

#include "io/file.hpp"
#include "io/paths.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/project_json.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace region_io {
namespace {

constexpr std::string_view projectMark = "texelscope-project";
constexpr int projectVersion = 2;

constexpr std::array positionKeys{
    std::pair{"c", &StackPosition::c}, std::pair{"z", &StackPosition::z},
    std::pair{"t", &StackPosition::t}, std::pair{"plane", &StackPosition::plane}};

std::string_view shapeKey(Shape::Kind kind) {
    return kind == Shape::Kind::Rectangle ? "rectangle" : "ellipse";
}

template <typename Value>
Value choiceFrom(JsonValue value, std::optional<Value> (*parse)(std::string_view), Value ifNull,
                 std::string_view choices) {
    const std::optional<Value> choice =
        value.isNull() ? ifNull : parse(lowerCase(trimmed(value.text())));
    if (!choice) {
        value.expected(choices);
    }
    return *choice;
}

/// A setting that is stored as its option is typed. A mistake in it is the file's, not one of
/// usage.
template <typename Value>
std::optional<Value> optionFrom(JsonValue value, Value (*parse)(std::string_view)) {
    try {
        return value.isNull() ? std::nullopt : std::optional(parse(value.text()));
    } catch (const UsageError& error) {
        throw Error(error.what());
    }
}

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

FilterStep stepFrom(const JsonObject& object, const std::string& baseFolder) {
    FilterStep step{.name = object.required("filter").text(),
                    .file = resolvedPath(object["file"].text(), baseFolder),
                    .enabled = object["enabled"].boolean(true)};
    const JsonObject values(object["values"]);
    for (const auto& [key, value] : values.members()) {
        step.values[key] = value.number();
    }
    return step;
}

Recipe recipeFrom(const JsonObject& root, const std::string& baseFolder) {
    Recipe recipe;
    for (const JsonValue step : root["chain"]) {
        within("filter", recipe.chain.size() + 1,
               [&] { recipe.chain.push_back(stepFrom(JsonObject(step), baseFolder)); });
    }
    recipe.stage =
        choiceFrom(root["stage"], parseStage, recipe.stage, R"("fragment" or "compute")");
    recipe.limitToRegions = root["limitToRegions"].boolean(false);
    if (root.has("fill")) {
        const JsonObject fill(root["fill"]);
        recipe.fill = Fill{.values = {}, .outside = fill["outside"].boolean(false)};
        for (const JsonValue value : fill.required("values")) {
            recipe.fill->values.push_back(value.number());
        }
    }
    return recipe;
}

std::optional<SideB> sideBFrom(const JsonObject& root, const std::string& baseFolder) {
    if (root["compare"].isNull()) {
        return std::nullopt;
    }
    const JsonObject object(root["compare"]);
    if (const std::string image = object["image"].text(); !image.empty()) {
        return SideB{.path = resolvedPath(image, baseFolder)};
    }
    Recipe recipe = recipeFrom(object, baseFolder);
    return SideB{{}, std::move(recipe.chain), recipe.stage, object["onCpu"].boolean(false)};
}

Json stepJson(const FilterStep& step, const std::string& baseFolder) {
    Json::Members members{{"filter", step.name}};
    if (!step.file.empty()) {
        members.emplace_back("file", storedPath(step.file, baseFolder));
    }
    members.emplace_back("values", Json::object({step.values.begin(), step.values.end()}));
    members.emplace_back("enabled", step.enabled);
    return Json::object(members);
}

Json sideBJson(const SideB& side, const std::string& baseFolder) {
    if (!side.path.empty()) {
        return Json::object({{"image", storedPath(side.path, baseFolder)}});
    }
    const auto step = [&](const FilterStep& each) { return stepJson(each, baseFolder); };
    return Json::object({{"chain", Json::listOf(side.chain, step)},
                         {"stage", toString(side.stage)},
                         {"onCpu", side.onCpu}});
}

Json fillJson(const Fill& fill) {
    return Json::object(
        {{"values", Json::listOf(fill.values, std::identity())}, {"outside", fill.outside}});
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

Mark markFrom(const JsonObject& object, Draft& draft) {
    const bool line = object.has("line");
    const JsonValue points = object.required(line ? "line" : "points");
    Mark mark{.name = object["name"].text(),
              .kind = line ? Mark::Kind::Line : Mark::Kind::Points,
              .points = draft.ringFrom(points),
              .width = object.has("width") ? object["width"].number() : 0,
              .position = positionFrom(object["position"])};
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
    members.emplace_back(mark.kind == Mark::Kind::Line ? "line" : "points", ringJson(mark.points));
    return Json::object(members);
}

} // namespace

void readProjectRegion(const JsonObject& object, Draft& draft) {
    Region& region =
        draft.add(object["name"].text(), choiceFrom(object["rule"], parseFillRule, FillRule::OpenCv,
                                                    R"("opencv" or "center")"));
    region.color = hexColorFrom(object["color"]);
    region.visible = object["visible"].boolean(true);
    region.processed = object["processed"].boolean(true);
    region.position = positionFrom(object["position"]);
    for (const JsonValue item : object.required("parts")) {
        const JsonObject part(item);
        if (part.has("spans")) {
            region.parts.push_back(partOf(spansFrom(part["spans"], draft)));
            continue;
        }
        std::vector<Ring>& rings = region.parts.emplace_back().rings;
        for (const JsonValue ring : part.required("rings")) {
            rings.push_back(draft.ringFrom(ring));
        }
        for (const Shape::Kind kind : {Shape::Kind::Rectangle, Shape::Kind::Ellipse}) {
            if (const Ring box = draft.ringFrom(part[shapeKey(kind)]); box.size() == 2) {
                region.parts.back().shape = Shape::between(kind, box[0], box[1]);
            }
        }
    }
}

Json regionJson(const Region& region) {
    Json::Members members{
        {"name", region.name},
        {"rule", toString(region.rule)},
        {"color", region.color ? Json(fmt::format("#{:06x}", *region.color & 0xFFFFFF)) : Json()},
        {"visible", region.visible}};
    if (!region.processed) {
        members.emplace_back("processed", false);
    }
    addPosition(members, region.position);
    members.emplace_back("parts", Json::listOf(region.parts, partJson));
    return Json::object(members);
}

bool isProject(const JsonObject& root) {
    return root["format"].isString() && sameWord(root["format"].text(), projectMark);
}

Project projectFrom(const JsonObject& root, const std::string& baseFolder) {
    const int version = root.required("version").integer();
    if (version > projectVersion) {
        throw Error(fmt::format("the project has format version {}, and this texelscope reads up "
                                "to version {}; open it with a newer texelscope",
                                version, projectVersion));
    }
    if (version < 1) {
        root["version"].expected("a version from 1");
    }
    Draft draft;
    for (const JsonValue region : root["regions"]) {
        within("region", draft.regions.size() + 1,
               [&] { readProjectRegion(JsonObject(region), draft); });
    }
    for (const JsonValue mark : root["marks"]) {
        within("mark", draft.marks.size() + 1,
               [&] { draft.marks.push_back(markFrom(JsonObject(mark), draft)); });
    }
    const JsonObject size(root["imageSize"]);
    return {.image = resolvedPath(root["image"].text(), baseFolder),
            .imageSize = sizeFrom(size["width"], size["height"]),
            .recipe = recipeFrom(root, baseFolder),
            .regions = std::move(draft.regions),
            .marks = std::move(draft.marks),
            .objects = optionFrom(root["objects"], parseObjectSpec),
            .pixelSize = optionFrom(root["pixelSize"], parsePixelSize),
            .sideB = sideBFrom(root, baseFolder)};
}

} // namespace region_io

std::string projectToText(const Project& project, const std::string& baseFolder) {
    using namespace region_io;
    const Recipe& recipe = project.recipe;
    const auto step = [&](const FilterStep& each) { return stepJson(each, baseFolder); };
    const std::optional<Size>& size = project.imageSize;
    return jsonFile(
        {{"format", projectMark},
         {"version", projectVersion},
         {"image", project.image.empty() ? Json() : Json(storedPath(project.image, baseFolder))},
         {"imageSize",
          size ? Json::object({{"width", size->width}, {"height", size->height}}) : Json()},
         {"chain", Json::listOf(recipe.chain, step, Json::Layout::LineEach)},
         {"stage", toString(recipe.stage)},
         {"limitToRegions", recipe.limitToRegions},
         {"fill", recipe.fill ? fillJson(*recipe.fill) : Json()},
         {"pixelSize", project.pixelSize ? Json(toString(*project.pixelSize)) : Json()},
         {"objects", project.objects ? Json(toString(*project.objects)) : Json()},
         {"compare", project.sideB ? sideBJson(*project.sideB, baseFolder) : Json()},
         {"regions", Json::listOf(project.regions, regionJson, Json::Layout::LineEach)},
         {"marks", Json::listOf(project.marks, markJson, Json::Layout::LineEach)}});
}

Project projectFromText(std::string text, const std::string& baseFolder) {
    using namespace region_io;
    Content file(std::move(text));
    file.decodeAsText();
    if (fromNextJsonValue(file.all()).starts_with('{')) {
        scanJson(file);
        const JsonDocument json(file.all());
        if (const JsonObject root(json.root()); isProject(root)) {
            return projectFrom(root, baseFolder);
        }
    }
    throw Error(trimmed(file.all()).empty()
                    ? "the file is empty; save the project again"
                    : "it is not a texelscope project; if it holds regions, give it as --regions");
}

Project readProject(const std::string& path) {
    return region_io::blaming(path,
                              [&] { return projectFromText(readFile(path), folderOf(path)); });
}

void writeProject(const std::string& path, const Project& project) {
    writeFile(path, projectToText(project, folderOf(path)));
}

} // namespace txs::io
