#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "cli/batch_command.hpp"
#include "cli/console.hpp"
#include "cli/device_options.hpp"
#include "cli/input_options.hpp"
#include "cli/output_options.hpp"
#include "cli/posix_process.hpp"
#include "cli/progress.hpp"
#include "cli/protect.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/parse_number.hpp"
#include "engine/comparison/compare_inputs.hpp"
#include "engine/comparison/partners.hpp"

namespace txs::cli {
namespace {

std::optional<double> maxErrorOf(const Arguments& arguments) {
    const std::optional<double> limit = parseNumber(arguments.text("--max-error"));
    if (arguments.has("--max-error") && !(limit && *limit >= 0 && std::isfinite(*limit))) {
        arguments.reject("--max-error", "a number from 0 up, in sample units, such as 2 or 0.001");
    }
    return limit;
}

std::shared_ptr<const engine::InputList> listSide(const std::string& path,
                                                  const Arguments& arguments) {
    if (path != "-" && io::fileStatus(path).kind == io::FileKind::Missing) {
        throw FileError(path, "there is no such file or folder; check the path");
    }
    return std::make_shared<engine::InputList>(
        listInputs({path}, arguments, engine::InputList::Archives::Listed));
}

engine::ComparisonJob comparisonOf(const Arguments& arguments) {
    const std::vector<std::string>& sides = arguments.operands;
    if (sides.size() != 2) {
        throw UsageError("give two images, stacks or folders: A and B");
    }
    if (sides[0] == "-" && sides[1] == "-") {
        throw UsageError("standard input can be read only once; give - once");
    }
    engine::ComparisonJob comparison{.job = {.read = readOptions(arguments)},
                                     .format = tableFormat(arguments),
                                     .normalize = arguments.has("--normalize"),
                                     .maxError = maxErrorOf(arguments)};
    engine::Job& job = comparison.job;
    job.inputs = listSide(sides[0], arguments);
    comparison.b = listSide(sides[1], arguments);
    if (engine::isSet(*job.inputs) && !engine::isSet(*comparison.b) &&
        comparison.b->problem(0).empty()) {
        throw UsageError(fmt::format("{} holds many images, and {} is one; give two folders, or "
                                     "put the file first",
                                     sides[0], sides[1]));
    }
    job.regions = regionSource(arguments);
    job.selection = regionSelection(arguments, job.regions.get());
    if (arguments.has("--output")) {
        job.images =
            imageOutput(arguments.text("--output"), extensionOf(arguments), *job.inputs, false);
        for (std::size_t entry = 0; entry < comparison.b->size(); ++entry) {
            io::markAsRead(io::fileStatus(comparison.b->path(entry)));
        }
    } else if (arguments.has("--ext")) {
        throw UsageError("--ext is the format of the differences; add -o FOLDER");
    }
    return comparison;
}

int runCompare(const Arguments& arguments) {
    StageLog log(arguments);
    ThreadPool pool(deviceRequest(arguments).options.threads);
    const engine::ComparisonJob comparison = comparisonOf(arguments);
    protectInputs(arguments, comparison.job);

    // A reader that leaves early, as head does, must not turn a failure into a pass.
    const auto printRows = [&](std::string_view rows) {
        try {
            print(rows);
        } catch (const ClosedPipe&) {
            if (!comparison.maxError) {
                throw;
            }
        }
    };
    catchInterrupts();
    ProgressLine line(*comparison.job.inputs, {});
    const engine::BatchProgress done = engine::compareInputs(
        comparison, pool,
        {.table = printRows,
         .failed = [](const std::string& message) { report(message); },
         .progress = [&](const engine::BatchProgress& progress) { line.update(progress); },
         .cancelled = interrupted},
        log.timeline());
    reportUnseen(comparison.job.selection.get());
    log.publish(fmt::format("cpu, {} threads", pool.threads()));
    if (done.inputsFailed > 0 && done.inputsDone > 1) {
        report(fmt::format("{} of {} files failed", done.inputsFailed, done.inputsDone));
    }
    return done.inputsFailed > 0 || done.cancelled ? exitFailed : exitDone;
}

} // namespace

Command compareCommand() {
    return {.name = "compare",
            .summary = "Print the largest error, MSE, PSNR and SSIM between two images",
            .usage = "A B [--max-error N] [-o DIFFERENCE] [OPTION...]",
            .details = "A and B are images, stacks or folders, whose files are matched by name. "
                       "The columns are file,frame,channel,max_error,mse,psnr,ssim.",
            .example = "texelscope compare photo.jpg photo.png -o difference.png",
            .options = {{{"--max-error", "N", "Fail if a sample is off by more, in sample units"},
                         {"--normalize", "", "Compare shares of full scale, of any sample types"},
                         {"--output", "DIFFERENCE", "Write |A - B|; for folders, a folder", "-o"},
                         extensionOption(),
                         formatOption()},
                        regionSourceOptions(),
                        without(inputOptions(), {"--list", "--shard", "--pixel-size"}),
                        threadsAndTimingOptions()},
            .run = runCompare};
}

} // namespace txs::cli
