#include <fmt/core.h>

#include "cli/batch_command.hpp"
#include "cli/console.hpp"
#include "cli/device_options.hpp"
#include "cli/figure_options.hpp"
#include "cli/input_options.hpp"
#include "cli/output_options.hpp"
#include "cli/posix_process.hpp"
#include "cli/progress.hpp"
#include "cli/protect.hpp"
#include "cli/stage_log.hpp"
#include "engine/projection/project_inputs.hpp"
#include "io/image/image_writer.hpp"

namespace txs::cli {
namespace {

/// So that a long run does not end in a refusal.
void tryProjectionOutput(const std::string& output, engine::ProjectionKind kind) {
    engine::Projection trial(kind);
    trial.accept({1, 1});
    io::createImage(output, {1, 1});
    try {
        io::createImage(output, trial.resultFormat());
    } catch (const FileError&) {
        throw FileError(output,
                        "this projection is f32, which the format cannot hold; use .tif or .npy");
    }
}

int projectIntoOne(const Arguments& arguments, const engine::ProjectionSpec& spec) {
    for (const std::string_view option : {"--ext", "--resume", "--shard"}) {
        if (arguments.has(option)) {
            throw UsageError(
                fmt::format("all inputs make one picture, so {} needs --along", option));
        }
    }
    const std::string output = arguments.required("--output");
    StageLog log(arguments);
    ThreadPool pool(deviceRequest(arguments).options.threads);
    const engine::Job job{
        .inputs = std::make_shared<engine::InputList>(listInputs(arguments.operands, arguments)),
        .read = readOptions(arguments)};
    protectInputs(arguments, job);
    tryProjectionOutput(output, spec.kind);

    catchInterrupts();
    engine::ProjectedSet result;
    {
        ProgressLine line(*job.inputs, {});
        result = engine::projectInputs(
            job, spec, pool,
            {.failed = [](const std::string& message) { report(message); },
             .progress = [&](const engine::BatchProgress& progress) { line.update(progress); },
             .cancelled = interrupted},
            log.timeline());
    }
    const engine::BatchProgress& done = result.progress;
    if (result.image.empty()) {
        if (!done.cancelled && done.inputsFailed == 0) {
            throw FileError(output, "the inputs have no frame to project; name others");
        }
        return exitFailed;
    }
    {
        const CpuStage stage(log.timeline(), StageKind::Encode, result.image.format().bytes());
        io::writeImage(output, result.image.view(), result.metadata);
    }
    log.publish(fmt::format("cpu, {} threads", pool.threads()));
    if (done.inputsFailed > 0) {
        report(fmt::format("{} of {} inputs failed, so {} is of {} frames only", done.inputsFailed,
                           done.inputsDone, output, done.framesDone));
    }
    return done.inputsFailed > 0 ? exitFailed : exitDone;
}

int runProjection(const Arguments& arguments) {
    const std::optional<engine::ProjectionSpec> spec = projectionOf(arguments, "--of");
    if (!spec) {
        throw UsageError("--of is missing; give mean, max, min or stddev");
    }
    if (!spec->along) {
        return projectIntoOne(arguments, *spec);
    }
    return runBatchCommand(arguments, {.inputs = arguments.operands,
                                       .images = arguments.required("--output"),
                                       .projection = spec});
}

} // namespace

Command projectionCommand() {
    // Reading the frames takes longer than projecting them, so no other device could gain.
    return {.name = "projection",
            .summary = "Write the mean, maximum, minimum or deviation picture of frames",
            .usage = "INPUT... --of KIND [--along z|t] -o OUT [OPTION...]",
            .details =
                "All frames of all inputs make one picture or, with --along, each input makes "
                "a stack of its own. mean and stddev are f32, which needs .tif or .npy.",
            .example = "texelscope projection stack.tif --of max -o brightest.tif",
            .options = {{offering({"mean", "max", "min", "stddev"},
                                  {"--of", "KIND", "mean, max, min or stddev"}),
                         alongOption(), ddofOption()},
                        imageOptions(),
                        inputOptions(),
                        threadsAndTimingOptions()},
            .run = runProjection};
}

} // namespace txs::cli
