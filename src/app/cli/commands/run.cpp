#include "cli/batch_command.hpp"
#include "cli/device_options.hpp"
#include "cli/figure_options.hpp"
#include "cli/input_options.hpp"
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
    const engine::TableSpec table = tableSpec(arguments, Detail::Full);
    const std::optional<Stage> stage = stageOf(arguments);
    const std::string& path = arguments.operands.front();
    const Project project = io::readProject(path);

    BatchRequest request{.recipe = project.recipe,
                         .table = table,
                         .inputs = {arguments.operands.begin() + 1, arguments.operands.end()},
                         .images = arguments.text("--images"),
                         .project = project.regions.empty() && !project.objects ? "" : path,
                         .pixelSize = project.pixelSize};
    request.recipe.stage = stage.value_or(project.recipe.stage);
    if (request.inputs.empty() && !arguments.has("--list") && !project.image.empty()) {
        request.inputs.push_back(project.image);
    }
    return runBatchCommand(arguments, request);
}

} // namespace

Command runCommand() {
    return {.name = "run",
            .summary = "Apply a project's filters and fill, and measure its regions",
            .usage = "PROJECT [INPUT...] [--images DIR] [OPTION...]",
            .details = "With no INPUT it takes the project's own image. The table is that of "
                       "'measure'. A shader that the project names is run.",
            .example = "texelscope run project.json frames -o table.csv",
            .options = {{{"--images", "DIR", "Also write the processed images here"},
                         extensionOption(),
                         stageOption()},
                        joined({selectOption(), positionsOption()}, ruleOptions()),
                        joined(columnOptions(), {ddofOption()}),
                        traceOptions(),
                        projectionOptions(),
                        tableOptions(),
                        inputOptions(),
                        deviceAndTimingOptions()},
            .run = runProject};
}

} // namespace txs::cli
