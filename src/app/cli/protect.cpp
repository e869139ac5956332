#include "cli/protect.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"
#include "io/file_ledger.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::cli {

void protectInputs(const Arguments& arguments, const engine::Job& job,
                   std::string_view tableOption) {
    std::vector<std::string> outputs;
    std::vector<std::string> texts;
    for (const std::string_view option :
         {"--output", "--table", "--screenshot", "--trace", "--save", "--histogram"}) {
        const std::string path = arguments.text(option);
        const bool table = option == tableOption;
        if (path.empty() || (path == "-" && (table || option == "--output"))) {
            continue;
        }
        for (const std::string& other : outputs) {
            if (io::absolutePath(other) == io::absolutePath(path)) {
                throw FileError(path,
                                fmt::format("two outputs have this name; give {} another", option));
            }
        }
        outputs.push_back(path);
        if (table ? job.table.has_value() : !io::isAnyOf(option, {"--output", "--screenshot"})) {
            texts.push_back(path);
        }
    }
    if (!job.inputs) {
        for (const std::string& operand : arguments.operands) {
            io::markAsRead(io::fileStatus(operand));
        }
    }
    engine::checkOutputs(job, outputs);
    std::ranges::for_each(texts, engine::refuseTextOverImage);
}

} // namespace txs::cli
