#include "io/regions/project_file.hpp"

#include <algorithm>
#include <cmath>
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
constexpr int projectVersion = 3;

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
    if (const std::string regions = object["regions"].text(); !regions.empty()) {
        SideB side{.regions = resolvedPath(regions, baseFolder),
                   .ignoreClasses = object["ignoreClasses"].boolean(false)};
        side.iou = object["iou"].isNull() ? side.iou : object["iou"].number();
        if (!object["minScore"].isNull()) {
            side.minScore = object["minScore"].number();
        }
        if (!(side.iou >= 0 && side.iou < 1) || !std::isfinite(side.minScore.value_or(0))) {
            throw Error("in 'compare', 'iou' must be from 0 to under 1, and 'minScore' finite");
        }
        return side;
    }
    Recipe recipe = recipeFrom(object, baseFolder);
    const JsonValue sources = object["sources"];
    for (std::size_t index = 0; index < std::min(sources.size(), recipe.chain.size()); ++index) {
        FilterStep& step = recipe.chain[index];
        step.source = step.file.empty() ? "" : sources[index].text();
    }
    return SideB{{}, std::move(recipe.chain), recipe.stage, object["onCpu"].boolean(false)};
}

Json sideBJson(const SideB& side, const std::string& baseFolder) {
    if (!side.path.empty()) {
        return Json::object({{"image", storedPath(side.path, baseFolder)}});
    }
    if (!side.regions.empty()) {
        return Json::object({{"regions", storedPath(side.regions, baseFolder)},
                             {"iou", side.iou},
                             {"minScore", side.minScore ? Json(*side.minScore) : Json()},
                             {"ignoreClasses", side.ignoreClasses}});
    }
    const auto step = [&](const FilterStep& each) { return stepJson(each, baseFolder); };
    const auto source = [](const FilterStep& it) {
        return it.source.empty() ? Json() : Json(it.source);
    };
    return Json::object({{"chain", Json::listOf(side.chain, step)},
                         {"sources", Json::listOf(side.chain, source)},
                         {"stage", toString(side.stage)},
                         {"onCpu", side.onCpu}});
}

int distanceFrom(JsonValue value) {
    const int distance = value.isNull() ? 0 : value.integer();
    if (distance < 0 || distance > RegionRecipe::mostGrowth) {
        value.expected(fmt::format("0 to {} pixels", RegionRecipe::mostGrowth));
    }
    return distance;
}

RegionRecipe regionRecipeFrom(const JsonObject& root, const std::string& baseFolder) {
    RegionRecipe recipe{.within = optionFrom(root["within"], parseObjectSpec),
                        .objects = optionFrom(root["objects"], parseObjectSpec),
                        .perRegion = root["perRegion"].boolean(false),
                        .grow = distanceFrom(root["grow"]),
                        .ring = distanceFrom(root["ring"])};
    recipe.anywhere = recipe.objects && !root["objectsInRegions"].boolean(false);
    for (const JsonValue step : root["prepare"]) {
        within("preparing filter", recipe.prepare.size() + 1,
               [&] { recipe.prepare.push_back(stepFrom(JsonObject(step), baseFolder)); });
    }
    for (const JsonValue text : root["where"]) {
        for (Condition& condition :
             optionFrom(text, parseConditions).value_or(std::vector<Condition>())) {
            recipe.where.push_back(std::move(condition));
        }
    }
    return recipe;
}

/// But for "objects", each is left out at its default.
Json::Members regionRecipeJson(const RegionRecipe& recipe, const std::string& baseFolder) {
    Json::Members members{{"objects", recipe.objects ? Json(toString(*recipe.objects)) : Json()}};
    const auto add = [&](bool wanted, const char* key, Json value) {
        if (wanted) {
            members.emplace_back(key, std::move(value));
        }
    };
    const auto step = [&](const FilterStep& each) { return stepJson(each, baseFolder); };
    const auto text = [](const Condition& condition) { return toString(condition); };
    add(recipe.objects && !recipe.anywhere, "objectsInRegions", true);
    add(!recipe.prepare.empty(), "prepare",
        Json::listOf(recipe.prepare, step, Json::Layout::LineEach));
    add(recipe.within.has_value(), "within", toString(recipe.within.value_or(ObjectSpec())));
    add(recipe.perRegion, "perRegion", true);
    add(recipe.grow > 0, "grow", recipe.grow);
    add(recipe.ring > 0, "ring", recipe.ring);
    add(!recipe.where.empty(), "where", Json::listOf(recipe.where, text));
    return members;
}

Json fillJson(const Fill& fill) {
    return Json::object(
        {{"values", Json::listOf(fill.values, std::identity())}, {"outside", fill.outside}});
}

StoredOptions storedOptionsFrom(JsonValue value) {
    StoredOptions options;
    const JsonObject object(value);
    for (const auto& [keyword, given] : object.members()) {
        if (!given.isNull() && !given.isBoolean()) {
            options[keyword] = given.text();
        } else if (given.boolean(false)) {
            options[keyword] = "";
        }
    }
    return options;
}

Json storedOptionsJson(const StoredOptions& options) {
    Json::Members members;
    for (const auto& [keyword, value] : options) {
        members.emplace_back(keyword, value.empty() ? Json(true) : Json(value));
    }
    return Json::object(members);
}

ProjectView::Window windowFrom(JsonValue value) {
    std::vector<double> ends;
    for (const JsonValue end : value) {
        ends.push_back(end.number());
    }
    if (ends.size() != 2 || !std::isfinite(ends[1] - ends[0]) || ends[0] >= ends[1]) {
        value.expected("a window [low, high]");
    }
    return {ends[0], ends[1]};
}

std::optional<ProjectView> viewFrom(JsonValue value) {
    if (value.isNull()) {
        return std::nullopt;
    }
    const JsonObject object(value);
    ProjectView view{.window = windowFrom(object.required("window")),
                     .channel =
                         object.has("channel") ? std::max(object["channel"].integer(), -1) : -1,
                     .map = object["map"].text(),
                     .exposure = object.has("exposure") ? object["exposure"].number() : 0};
    for (const JsonValue item : object["channels"]) {
        const JsonObject channel(item);
        view.channels.push_back({windowFrom(channel.required("window")),
                                 hexColorFrom(channel["color"]).value_or(0xffffff),
                                 channel["shown"].boolean(true)});
    }
    for (const JsonValue column : object["columns"]) {
        view.columns.push_back(column.text());
    }
    return view;
}

Json viewJson(const ProjectView& view) {
    const auto channelJson = [](const ProjectView::Channel& channel) {
        return Json::object({{"window", Json::listOf(channel.window, std::identity())},
                             {"color", fmt::format("#{:06x}", channel.color & 0xFFFFFF)},
                             {"shown", channel.shown}});
    };
    return Json::object({{"window", Json::listOf(view.window, std::identity())},
                         {"channels", Json::listOf(view.channels, channelJson)},
                         {"channel", view.channel},
                         {"map", view.map},
                         {"exposure", view.exposure},
                         {"columns", Json::listOf(view.columns, std::identity())}});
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
    for (const JsonValue mark : root["marks"]) {
        within("mark", draft.marks.size() + 1,
               [&] { draft.marks.push_back(markFrom(JsonObject(mark), draft)); });
    }
    const auto pathsUnder = [&](std::string_view key) {
        std::vector<std::string> paths;
        for (const JsonValue path : root[key]) {
            paths.push_back(resolvedPath(path.text(), baseFolder));
        }
        return paths;
    };
    const JsonObject size(root["imageSize"]);
    return {.image = resolvedPath(root["image"].text(), baseFolder),
            .imageSize = sizeFrom(size["width"], size["height"]),
            .recipe = recipeFrom(root, baseFolder),
            .regions = std::move(draft.regions),
            .marks = std::move(draft.marks),
            .regionRecipe = regionRecipeFrom(root, baseFolder),
            .pixelSize = optionFrom(root["pixelSize"], parsePixelSize),
            .sideB = sideBFrom(root, baseFolder),
            .options = storedOptionsFrom(root["options"]),
            .view = viewFrom(root["view"]),
            .labels = pathsUnder("labels"),
            .moreImages = pathsUnder("moreImages")};
}

} // namespace region_io

std::string projectToText(const Project& project, const std::string& baseFolder) {
    using namespace region_io;
    const Recipe& recipe = project.recipe;
    const auto step = [&](const FilterStep& each) { return stepJson(each, baseFolder); };
    const auto stored = [&](const std::string& path) { return storedPath(path, baseFolder); };
    const std::optional<Size>& size = project.imageSize;
    Json::Members members{
        {"format", projectMark},
        {"version", projectVersion},
        {"image", project.image.empty() ? Json() : Json(storedPath(project.image, baseFolder))},
        {"imageSize",
         size ? Json::object({{"width", size->width}, {"height", size->height}}) : Json()},
        {"chain", Json::listOf(recipe.chain, step, Json::Layout::LineEach)},
        {"stage", toString(recipe.stage)},
        {"limitToRegions", recipe.limitToRegions},
        {"fill", recipe.fill ? fillJson(*recipe.fill) : Json()},
        {"pixelSize", project.pixelSize ? Json(toString(*project.pixelSize)) : Json()},
        {"compare", project.sideB ? sideBJson(*project.sideB, baseFolder) : Json()},
        {"options", storedOptionsJson(project.options)},
        {"view", project.view ? viewJson(*project.view) : Json()},
        {"regions", Json::listOf(project.regions, regionJson, Json::Layout::LineEach)},
        {"marks", Json::listOf(project.marks, markJson, Json::Layout::LineEach)}};
    const Json::Members recipeOfRegions = regionRecipeJson(project.regionRecipe, baseFolder);
    members.insert(std::ranges::find(members, "compare", &Json::Members::value_type::first),
                   recipeOfRegions.begin(), recipeOfRegions.end());
    if (!project.labels.empty()) {
        members.emplace_back("labels", Json::listOf(project.labels, stored));
    }
    if (!project.moreImages.empty()) {
        members.emplace_back("moreImages", Json::listOf(project.moreImages, stored));
    }
    return jsonFile(members);
}

Project projectFromText(std::string text, const std::string& baseFolder,
                        const std::function<void(const std::string&)>& tell) {
    using namespace region_io;
    Content file(std::move(text));
    file.decodeAsText(tell);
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

bool mayBeProject(const std::string& path) {
    return extensionOf(path) != ".geojson" && region_io::blaming(path, [&] {
               region_io::Content file{InputFile(path)};
               file.decodeAsText();
               return region_io::scanJson(file).keys.contains("format");
           });
}

Project readProject(const std::string& path,
                    const std::function<void(const std::string&)>& notice) {
    const auto tell = [&](const std::string& line) {
        if (notice) {
            notice(path + ": " + line);
        }
    };
    return region_io::blaming(
        path, [&] { return projectFromText(readFile(path), folderOf(path), tell); });
}

void writeProject(const std::string& path, const Project& project) {
    writeFile(path, projectToText(project, folderOf(path)));
}

} // namespace txs::io
