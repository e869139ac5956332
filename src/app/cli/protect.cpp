#include "cli/protect.hpp"

#include "engine/batch/outputs.hpp"
#include "io/file_ledger.hpp"
#include "io/paths.hpp"

namespace txs::cli {

void protectInputs(const Arguments& arguments, const engine::Job& job) {
    const std::string output = arguments.text("--output");
    const std::string trace = arguments.text("--trace");
    const std::string screenshot = arguments.text("--screenshot");
    for (const std::string& other : {output, screenshot}) {
        if (!trace.empty() && !other.empty() &&
            io::absolutePath(trace) == io::absolutePath(other)) {
            throw FileError(trace, "two outputs have this name; give --trace another");
        }
    }
    if (!job.inputs) {
        for (const std::string& operand : arguments.operands) {
            io::markAsRead(io::fileStatus(operand));
        }
    }
    const std::string file = output == "-" ? "" : output;
    engine::checkOutputs(job, {file, trace, screenshot});
    engine::refuseTextOverImage(trace);
    if (job.table) {
        engine::refuseTextOverImage(file);
    }
}

} // namespace txs::cli
