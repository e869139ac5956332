#include "cli/protect.hpp"

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"
#include "io/file_ledger.hpp"
#include "io/paths.hpp"

namespace txs::cli {

void protectInputs(const Arguments& arguments, const engine::Job& job,
                   std::string_view tableOption) {
    const std::string output = arguments.text("--output");
    const std::string trace = arguments.text("--trace");
    const std::string screenshot = arguments.text("--screenshot");
    const std::string table = arguments.text(tableOption) == "-" ? "" : arguments.text(tableOption);
    const auto refuseShared = [](const std::string& path, std::string_view option,
                                 const std::string& other) {
        if (!path.empty() && !other.empty() && io::absolutePath(path) == io::absolutePath(other)) {
            throw FileError(path,
                            fmt::format("two outputs have this name; give {} another", option));
        }
    };
    for (const std::string& other : {output, table, screenshot}) {
        refuseShared(trace, "--trace", other);
    }
    if (tableOption != "--output") {
        refuseShared(table, tableOption, output);
    }
    if (!job.inputs) {
        for (const std::string& operand : arguments.operands) {
            io::markAsRead(io::fileStatus(operand));
        }
    }
    const std::string file = output == "-" ? "" : output;
    engine::checkOutputs(job, {file, table, trace, screenshot});
    engine::refuseTextOverImage(trace);
    if (job.table) {
        engine::refuseTextOverImage(table);
    }
}

} // namespace txs::cli
