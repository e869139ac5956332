#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"

namespace txs::cli {
namespace {

int runMeasure(const Arguments& arguments) {
    return runBatchCommand(arguments, {.recipe = jobOptions(arguments).recipe,
                                       .table = tableSpec(arguments, Detail::Full),
                                       .inputs = arguments.operands});
}

} // namespace

Command measureCommand() {
    return {.name = "measure",
            .summary = "Print the statistics of each region, or of each whole frame",
            .usage = "INPUT... [--regions FILE | --objects SPEC | --mask FILE] [OPTION...]",
            .details = "With -f it measures the filtered frame. The columns are "
                       "file,frame,region,channel,count,sum,mean,min,max,stddev.",
            .example = "texelscope measure stack.tif --regions zones.json",
            .options = {regionSourceOptions(), optionsOf(OptionGroup::Chain),
                        joined(columnOptions(), {optionNamed("--ddof")}),
                        optionsOf(OptionGroup::Traces), optionsOf(OptionGroup::Projection),
                        tableOptions(), joined(inputOptions(), {sizeOption()}),
                        deviceAndTimingOptions()},
            .run = runMeasure};
}

} // namespace txs::cli
