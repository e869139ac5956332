#include <fmt/core.h>

#include "cli/batch_command.hpp"
#include "cli/console.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/protect.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "cli/summary_saver.hpp"
#include "engine/batch/outputs.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

engine::SummaryState mergedStates(const std::vector<std::string>& paths) {
    engine::SummaryState all = engine::readSummaryState(paths.front());
    for (const std::string& path : std::span(paths).subspan(1)) {
        const engine::SummaryState part = engine::readSummaryState(path);
        try {
            all.add(part);
        } catch (const Error& error) {
            throw FileError(path, error.what());
        }
    }
    return all;
}

int runMerge(const Arguments& arguments, const engine::TableSpec& table) {
    for (const auto& [name, values] : arguments.options) {
        if (!io::isAnyOf(name, {"--merge", "--save", "--normalize", "--columns", "--ddof",
                                "--output", "--format", "--histogram"})) {
            throw UsageError(
                fmt::format("--merge reads no image, so {} has no effect; drop it", name));
        }
    }
    if (arguments.operands.empty()) {
        throw UsageError("no state is given; name the files that --save wrote");
    }
    const std::string output = arguments.text("--output") == "-" ? "" : arguments.text("--output");
    protectInputs(arguments);
    engine::refuseTextOverImage(output);
    trySummaryPaths(arguments);
    const engine::SummaryState state = mergedStates(arguments.operands);
    const std::string text = engine::summaryTable(state.summary, table);
    writeSummaryFiles(arguments, state);
    try {
        output.empty() ? print(text) : io::writeFile(output, text);
    } catch (const ClosedPipe&) {
        // What follows is still to be told, and may change the exit status.
    }
    const bool valuesWanted = table.work().needs(measures::Need::Values);
    for (const std::vector<std::string>& lines :
         {state.summary.notices(valuesWanted), state.missingShards()}) {
        for (const std::string& line : lines) {
            report(line);
        }
    }
    if (const std::uint64_t failed = state.inputsFailed(); failed > 0) {
        report(
            fmt::format("{} failed when the parts were made, so the table is not of the whole set",
                        io::counted(failed, "input")));
        return exitFailed;
    }
    return exitDone;
}

int runSummary(const Arguments& arguments) {
    engine::TableSpec table = tableSpec(arguments, Detail::Full);
    table.shape = engine::TableShape::Summary;
    table.normalize = arguments.has("--normalize");
    table.histogram = arguments.has("--histogram");
    engine::checkSummaryColumns(table.figures());
    if (arguments.has("--merge")) {
        return runMerge(arguments, table);
    }
    return runBatchCommand(
        arguments,
        {.recipe = jobOptions(arguments).recipe, .table = table, .inputs = arguments.operands});
}

} // namespace

Command summaryCommand() {
    return {
        .name = "summary",
        .summary = "Print the pooled statistics of a whole set, or of each class",
        .usage = "(INPUT... [--regions FILE] [--save STATE] | --merge STATE...)",
        .details = "Every pixel counts alike, and regions pool by name. The columns are "
                   "region,type,channel,frames,count,sum,mean,min,max,stddev.",
        .example = "texelscope summary frames --normalize",
        .options = {{{"--normalize", "", "Divide by full scale, such as 255 for u8"},
                     {"--save", "STATE", "Also write the exact totals, for --merge"},
                     {"--histogram", "FILE", "Also write the count of each value"},
                     {"--merge", "", "Add up saved states, such as those of shards"},
                     {"--columns", "A,B,...",
                      "The figures, in place of the usual ones; nonzero, median and pN are others"},
                     optionNamed("--ddof")},
                    regionSourceOptions(),
                    optionsOf(OptionGroup::Chain),
                    optionsOf(OptionGroup::Projection),
                    {{"--output", "FILE", "Write the table here, not to standard output", "-o"},
                     formatOption()},
                    inputOptions(),
                    deviceAndTimingOptions()},
        .run = runSummary};
}

} // namespace txs::cli
