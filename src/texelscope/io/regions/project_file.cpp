#include "io/regions/project_file.hpp"

#include <charconv>

#include <fmt/core.h>

#include "io/file.hpp"
#include "io/paths.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/json_text.hpp"
#include "io/regions/project_json.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace region_io {
namespace {

constexpr std::string_view projectMark = "texelscope-project";
constexpr int projectVersion = 1;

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

void readProjectRegion(const JsonObject& object, Draft& draft) {
    Region& region =
        draft.add(object["name"].text(), choiceFrom(object["rule"], parseFillRule, FillRule::OpenCv,
                                                    R"("opencv" or "center")"));
    region.color = hexColorFrom(object["color"]);
    region.visible = object["visible"].boolean(true);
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
    }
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

std::string stepText(const FilterStep& step, const std::string& baseFolder) {
    std::string values;
    for (const auto& [key, value] : step.values) {
        values +=
            fmt::format("{}{}: {}", values.empty() ? "" : ", ", jsonString(key), jsonNumber(value));
    }
    const std::string file =
        step.file.empty()
            ? ""
            : fmt::format(R"("file": {}, )", jsonString(storedPath(step.file, baseFolder)));
    return fmt::format(R"({{"filter": {}, {}"values": {{{}}}, "enabled": {}}})",
                       jsonString(step.name), file, values, step.enabled);
}

std::string fillText(const Fill& fill) {
    std::vector<std::string> values;
    values.reserve(fill.values.size());
    for (const double value : fill.values) {
        values.push_back(jsonNumber(value));
    }
    return fmt::format(R"({{"values": {}, "outside": {}}})", jsonList(values), fill.outside);
}

std::string partText(const Part& part) {
    std::vector<std::string> items;
    if (part.bitmap) {
        for (const Span& span : part.bitmap->spans) {
            items.push_back(fmt::format("[{}, {}, {}]", span.y, span.begin, span.end));
        }
    } else {
        for (const Ring& ring : part.rings) {
            items.push_back(jsonRing(ring));
        }
    }
    return fmt::format(R"({{"{}": {}}})", part.bitmap ? "spans" : "rings", jsonList(items));
}

std::string regionText(const Region& region) {
    std::vector<std::string> parts;
    parts.reserve(region.parts.size());
    for (const Part& part : region.parts) {
        parts.push_back(partText(part));
    }
    const std::string color =
        region.color ? fmt::format("\"#{:06x}\"", *region.color & 0xFFFFFF) : "null";
    return fmt::format(R"({{"name": {}, "rule": "{}", "color": {}, "visible": {}, "parts": {}}})",
                       jsonString(region.name), toString(region.rule), color, region.visible,
                       jsonLines(parts, 4));
}

} // namespace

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
    const JsonObject size(root["imageSize"]);
    return {.image = resolvedPath(root["image"].text(), baseFolder),
            .imageSize = sizeFrom(size["width"], size["height"]),
            .recipe = recipeFrom(root, baseFolder),
            .regions = std::move(draft.regions)};
}

} // namespace region_io

std::string projectToText(const Project& project, const std::string& baseFolder) {
    using namespace region_io;
    const Recipe& recipe = project.recipe;
    std::vector<std::string> steps;
    steps.reserve(recipe.chain.size());
    for (const FilterStep& step : recipe.chain) {
        steps.push_back(stepText(step, baseFolder));
    }
    std::vector<std::string> regions;
    regions.reserve(project.regions.size());
    for (const Region& region : project.regions) {
        regions.push_back(regionText(region));
    }
    const std::optional<Size>& size = project.imageSize;
    return fmt::format(
        R"({{
  "format": "{}",
  "version": {},
  "image": {},
  "imageSize": {},
  "chain": {},
  "stage": "{}",
  "limitToRegions": {},
  "fill": {},
  "regions": {}
}}
)",
        projectMark, projectVersion,
        project.image.empty() ? "null" : jsonString(storedPath(project.image, baseFolder)),
        size ? fmt::format(R"({{"width": {}, "height": {}}})", size->width, size->height) : "null",
        jsonLines(steps, 2), toString(recipe.stage), recipe.limitToRegions,
        recipe.fill ? fillText(*recipe.fill) : "null", jsonLines(regions, 2));
}

Project projectFromText(std::string text, const std::string& baseFolder) {
    using namespace region_io;
    Content file(std::move(text));
    file.decodeAsText();
    const JsonValue value(file.all());
    if (value.isObject()) {
        scanJson(file);
        if (const JsonObject root(value); isProject(root)) {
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
