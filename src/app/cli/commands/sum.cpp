#include <limits>

#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/stage_log.hpp"

namespace txs::cli {
namespace {

SumOptions sumOptions(const Arguments& arguments) {
    SumOptions options;
    if (const std::optional<SumMethod> method = parseSumMethod(arguments.text("--method"))) {
        options.method = *method;
    } else if (arguments.has("--method")) {
        arguments.reject("--method", "reduce, atomic, pyramid, mipmap or sample");
    }
    options.samples =
        static_cast<std::uint32_t>(arguments.whole("--samples", options.samples, 1, 1 << 30));
    options.seed =
        arguments.whole("--seed", options.seed, 0, std::numeric_limits<std::uint64_t>::max());
    return options;
}

int runSum(const Arguments& arguments) {
    engine::TableSpec table = tableSpec(arguments, Detail::SumOnly);
    table.sum = sumOptions(arguments);
    const measures::Columns& columns = table.figures();
    if (table.sum.method != SumMethod::Reduce &&
        (columns.needs(measures::Need::Spread) || columns.needsTally() ||
         columns.needs(measures::Need::Moments) || columns.needs(measures::Need::Contour) ||
         std::ranges::any_of(columns.each(), &measures::Column::reachesOut))) {
        throw UsageError(
            "this --method finds only count, sum and mean; drop it, or the other columns");
    }
    if (!isExact(table.sum.method) && arguments.has("--wide")) {
        throw UsageError(
            "--wide has no columns for the bounds of an estimate; drop it or --method");
    }
    return runBatchCommand(
        arguments,
        {.recipe = jobOptions(arguments).recipe, .table = table, .inputs = arguments.operands});
}

} // namespace

Command sumCommand() {
    return {
        .name = "sum",
        .summary = "Print the count, sum and mean of each channel of each frame",
        .usage = "INPUT... [--method METHOD] [OPTION...]",
        .details =
            "An INPUT is an image, a stack, a video, a folder or an archive. The columns are "
            "file,frame,channel,count,sum,mean.",
        .example = "texelscope sum frames -o sums.csv",
        .options = {{offering(
                         {"reduce", "atomic", "pyramid", "mipmap", "sample"},
                         {"--method", "METHOD",
                          "Sum on GL by reduce, atomic or pyramid, which are exact, or by mipmap "
                          "or sample, which add the columns method,low,high"}),
                     {"--samples", "N", "How many pixels 'sample' reads (default 65536)"},
                     {"--seed", "N", "Which pixels it reads (default 0)"}},
                    optionsOf(OptionGroup::Chain),
                    columnOptions(),
                    optionsOf(OptionGroup::Projection),
                    tableOptions(),
                    joined(inputOptions(), {sizeOption()}),
                    deviceAndTimingOptions()},
        .run = runSum};
}

} // namespace txs::cli
