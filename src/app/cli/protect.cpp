#include "cli/protect.hpp"

#include "cli/region_paths.hpp"
#include "core/error.hpp"
#include "engine/outputs.hpp"
#include "io/paths.hpp"

namespace txs::cli {

void protectInputs(const Arguments& arguments, const engine::Job& job,
                   const std::string& regionsOperand) {
    engine::OverwriteGuard guard;
    guard.addOutputs(job);
    for (const std::string_view option : {"--output", "--trace", "--screenshot"}) {
        guard.addOutput(arguments.text(option));
    }
    const std::string trace = arguments.text("--trace");
    for (const std::string& other : {arguments.text("--output"), arguments.text("--screenshot")}) {
        if (!trace.empty() && !other.empty() &&
            io::absolutePath(trace) == io::absolutePath(other)) {
            throw FileError(trace, "two outputs have this name; give --trace another");
        }
    }
    if (!guard.replacesFiles()) {
        return;
    }

    if (job.inputs) {
        guard.checkInputs(*job.inputs);
    }
    for (const std::string& operand : arguments.operands) {
        guard.checkInput(operand);
    }
    for (const std::string_view option : {"--list", "--mask", "--like", "--project"}) {
        for (const std::string& path : arguments.all(option)) {
            guard.checkInput(path);
        }
    }
    for (const FilterStep& step : job.recipe.chain) {
        guard.checkInput(step.file);
    }
    for (const std::string& regions : {arguments.text("--regions"), regionsOperand}) {
        visitRegionFiles(regions, [&](const std::string& path) { guard.checkInput(path); });
    }
}

} // namespace txs::cli
