#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/stage_log.hpp"

namespace txs::cli {
namespace {

int runProjection(const Arguments& arguments) {
    if (!arguments.has("--of")) {
        throw UsageError("--of is missing; give mean, max, min, stddev or sum");
    }
    engine::JobOptions options = jobOptions(arguments);
    engine::findOption("--projection")->read(arguments, "--of", options);
    std::optional<engine::ProjectionSpec> spec = options.projectionSpec();
    spec->ofAllInputs = !spec->along;
    return runBatchCommand(arguments, {.inputs = arguments.operands,
                                       .images = arguments.required("--output"),
                                       .projection = spec});
}

} // namespace

Command projectionCommand() {
    // Reading the frames takes longer than projecting them, so no other device could gain.
    return {.name = "projection",
            .summary = "Write the mean, maximum, minimum, deviation or sum of frames",
            .usage = "INPUT... --of KIND [--along z|t] -o OUT [OPTION...]",
            .details =
                "All frames of all inputs make one picture or, with --along, each input makes "
                "a stack of its own. All but max and min are floats, which need a format such as "
                ".tif or .npy.",
            .example = "texelscope projection stack.tif --of max -o brightest.tif",
            .options = {{offering(optionNamed("--projection").choices,
                                  {"--of", "KIND", "mean, max, min, stddev or sum"}),
                         optionNamed("--along"), optionNamed("--ddof")},
                        imageOptions(),
                        inputOptions(),
                        threadsAndTimingOptions()},
            .run = runProjection};
}

} // namespace txs::cli
