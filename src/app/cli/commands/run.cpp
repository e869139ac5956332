#include "cli/batch_command.hpp"
#include "cli/console.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "io/regions/project_file.hpp"

namespace txs::cli {
namespace {

int runProject(const Arguments& arguments) {
    if (arguments.operands.empty()) {
        throw UsageError("no project is given");
    }
    if (arguments.has("--ext") && !arguments.has("--images")) {
        throw UsageError("--ext needs --images");
    }
    // Wrong usage is told before any file is read.
    jobOptions(arguments);
    const std::string& path = arguments.operands.front();
    const Project project = io::readProject(path, reportNotice);
    engine::JobOptions stored = engine::optionsOfProject(project, path);
    if (project.labels.size() > 1) {
        throw FileError(path, "it shows several region files together; measure with each of them");
    }
    if (!project.labels.empty()) {
        stored.regionFile = project.labels.front();
    } else if (!project.regions.empty() || stored.regionRecipe.objects) {
        stored.regionFile = path;
    } else {
        stored.regions.positions = false;
        stored.regionRecipe = {};
    }

    BatchRequest request{.recipe = project.recipe,
                         .table = tableSpec(arguments, Detail::Full, stored),
                         .inputs = {arguments.operands.begin() + 1, arguments.operands.end()},
                         .images = arguments.text("--images"),
                         .base = stored};
    if (request.inputs.empty() && !arguments.has("--list") && !arguments.has("--size") &&
        !project.image.empty()) {
        request.inputs = project.moreImages;
        request.inputs.insert(request.inputs.begin(), project.image);
    }
    if (engine::hasShader(project.recipe.chain)) {
        request.size = project.imageSize;
    }
    return runBatchCommand(arguments, request);
}

} // namespace

Command runCommand() {
    return {.name = "run",
            .summary = "Apply a project's filters and fill, and measure its regions",
            .usage = "PROJECT [INPUT...] [--images DIR] [OPTION...]",
            .details = "With no INPUT it takes the project's own image. The table is that of "
                       "'measure', with the options that the project holds. A shader that the "
                       "project names is run.",
            .example = "texelscope run project.json frames -o table.csv",
            .options = {{{"--images", "DIR", "Also write the processed images here"},
                         extensionOption(),
                         optionNamed("--stage")},
                        joined({optionNamed("--select"), optionNamed("--positions")},
                               optionsOf(OptionGroup::RegionFile)),
                        joined(columnOptions(), {optionNamed("--ddof")}),
                        optionsOf(OptionGroup::Traces),
                        optionsOf(OptionGroup::Projection),
                        tableOptions(),
                        joined(inputOptions(), {sizeOption()}),
                        deviceAndTimingOptions()},
            .run = runProject};
}

} // namespace txs::cli
