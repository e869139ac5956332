#include <cmath>

#include <fmt/core.h>

#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/output_options.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/parse_number.hpp"
#include "engine/comparison/comparison_task.hpp"
#include "engine/comparison/partners.hpp"

namespace txs::cli {
namespace {

engine::ComparisonSpec comparisonOf(const Arguments& arguments) {
    engine::ComparisonSpec spec{.normalize = arguments.has("--normalize"),
                                .range = parseNumber(arguments.text("--range")),
                                .maxError = parseNumber(arguments.text("--max-error"))};
    if (arguments.has("--max-error") && !(spec.maxError >= 0 && std::isfinite(*spec.maxError))) {
        arguments.reject("--max-error", "a number from 0 up, in sample units, such as 2 or 0.001");
    }
    if (arguments.has("--range") && !(spec.range > 0 && std::isfinite(*spec.range))) {
        arguments.reject("--range", "a number over 0, in sample units, such as 4095");
    }
    return spec;
}

std::shared_ptr<engine::InputList> listSide(const std::string& path, const Arguments& arguments) {
    if (path != "-" && io::fileStatus(path).kind == io::FileKind::Missing) {
        throw FileError(path, "there is no such file or folder; check the path");
    }
    auto inputs = std::make_shared<engine::InputList>(
        listInputs({path}, arguments, engine::InputList::Archives::Listed));
    inputs->keepOneOfEachSet(jobOptions(arguments).read.channelFiles);
    return inputs;
}

int runCompare(const Arguments& arguments) {
    const std::vector<std::string>& sides = arguments.operands;
    if (sides.size() != 2) {
        throw UsageError("give two images, stacks or folders: A and B");
    }
    if (sides[0] == "-" && sides[1] == "-") {
        throw UsageError("standard input can be read only once; give - once");
    }
    if (arguments.has("--ext") && !arguments.has("--output")) {
        throw UsageError("--ext is the format of the differences; add -o FOLDER");
    }
    if (arguments.has("--resume") &&
        (!arguments.has("--table") || arguments.text("--table") == "-")) {
        throw UsageError("--resume needs the table in a file; add --table FILE");
    }
    engine::ComparisonSpec spec = comparisonOf(arguments);
    const engine::TableSpec table{.format = tableFormat(arguments, "--table")};
    // Wrong usage is told before any file is looked at.
    jobOptions(arguments);
    const std::shared_ptr<engine::InputList> a = listSide(sides[0], arguments);
    spec.b = listSide(sides[1], arguments);
    if (engine::isSet(*a) && !engine::isSet(*spec.b) && spec.b->problem(0).empty()) {
        throw UsageError(fmt::format("{} holds many images, and {} is one; give two folders, or "
                                     "put the file first",
                                     sides[0], sides[1]));
    }
    return runBatchCommand(arguments, {.table = table,
                                       .inputs = {sides[0]},
                                       .images = arguments.text("--output"),
                                       .task = {.name = "compare",
                                                .run = std::bind_front(engine::compareInputs, spec),
                                                .tableOption = "--table",
                                                .inputs = a,
                                                .partners = spec.b,
                                                .judges = spec.maxError.has_value(),
                                                .exactImages = true}});
}

} // namespace

Command compareCommand() {
    return {
        .name = "compare",
        .summary = "Print the largest error, MSE, PSNR and SSIM between two images",
        .usage = "A B [--max-error N] [-o DIFFERENCE] [OPTION...]",
        .details = "A and B are images, stacks or folders, whose files are matched by name. "
                   "The columns are file,frame,channel,max_error,mse,psnr,ssim.",
        .example = "texelscope compare photo.jpg photo.png -o difference.png",
        .options = {{{"--max-error", "N", "Fail if a sample is off by more, in sample units"},
                     {"--range", "N", "For PSNR and SSIM, in place of full scale, such as 4095"},
                     {"--normalize", "", "Compare shares of full scale, of any sample types"},
                     {"--output", "DIFFERENCE", "Write |A - B|; for folders, a folder", "-o"},
                     extensionOption(),
                     {"--table", "FILE", "Write the table here, not to standard output"},
                     formatOption(),
                     {"--resume", "", "Carry on an interrupted run; needs --table"}},
                    regionSourceOptions(),
                    without(inputOptions(), {"--list", "--pixel-size"}),
                    threadsAndTimingOptions()},
        .run = runCompare};
}

} // namespace txs::cli
