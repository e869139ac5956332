#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"

namespace txs::cli {
namespace {

int runFilter(const Arguments& arguments) {
    Recipe recipe = jobOptions(arguments).recipe;
    if (recipe.chain.empty()) {
        throw UsageError("-f is missing; 'texelscope filters' lists the filters");
    }
    recipe.limitToRegions = hasRegionSource(arguments);
    return runBatchCommand(
        arguments,
        {.recipe = recipe, .inputs = arguments.operands, .images = arguments.required("--output")});
}

} // namespace

Command filterCommand() {
    return {.name = "filter",
            .summary = "Run a chain of filters and write the images",
            .usage = "INPUT... -f SPEC... [--regions FILE] -o OUT [OPTION...]",
            .details = "With regions or a mask, only the pixels inside change.",
            .example = "texelscope filter photo.png -f gaussian:sigma=2 -f sobel -o edges.png",
            .options = {optionsOf(OptionGroup::Chain), regionSourceOptions(),
                        optionsOf(OptionGroup::Projection), imageOptions(), inputOptions(),
                        deviceAndTimingOptions()},
            .run = runFilter};
}

} // namespace txs::cli
