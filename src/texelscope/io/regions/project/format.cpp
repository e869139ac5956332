#include "io/paths.hpp"
#include "io/regions/project_file.hpp"
#include "io/regions/project_json.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {
namespace {

std::unique_ptr<RegionSource> openProjectRegions(RegionFile& file) {
    Project project = projectFrom(JsonObject(file.json()), folderOf(file.path));
    if (!project.labels.empty()) {
        throw Error("its regions are in " + project.labels.front() + "; give that instead");
    }
    const RegionRecipe recipe = project.regionRecipeToRun();
    const bool onlyObjects = recipe.objects && project.regions.empty();
    Draft draft{.regions = std::move(project.regions),
                .imageSize = onlyObjects ? std::nullopt : project.imageSize,
                .imagePath = project.image,
                .withoutArea = project.marks.size(),
                .marks = std::move(project.marks),
                .recipe = recipe};
    if (!project.recipe.chain.empty() || project.recipe.fill) {
        draft.from.unread.insert("its filters or fill");
    }
    draft.doubtPositions("the project", "region");
    return file.sourceOf(std::move(draft));
}

void writeNewProject(const std::string& path, const RegionSet& set, Writing&, const Put& put) {
    putWithList(
        projectToText({.image = set.imagePath, .imageSize = set.imageSize, .marks = set.marks},
                      folderOf(path)),
        "regions", set.regions.size(),
        [&](std::size_t index) { return regionJson(set.regions[index]); }, put);
}

} // namespace

const RegionFormat& projectFormat() {
    static const RegionFormat format{.name = "project",
                                     .title = "a project",
                                     .extensions = {".json"},
                                     .ownsExtensions = true,
                                     .recognises =
                                         [](RegionFile& file) {
                                             // A COCO file may have a "format" too, and is not read
                                             // whole.
                                             return !file.isList() && file.has("format") &&
                                                    file.outline().annotations.empty() &&
                                                    isProject(JsonObject(file.json()));
                                         },
                                     .open = openProjectRegions,
                                     .writeNew = writeNewProject,
                                     .converts = true,
                                     .holds = {true, true, true, true, true}};
    return format;
}

} // namespace txs::io::region_io
