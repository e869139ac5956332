#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "measures/catalogue.hpp"

namespace txs::cli {
namespace {

int runColumns(const Arguments&) {
    std::string text;
    for (const measures::Definition& column : measures::catalogue()) {
        text += fmt::format("{:<14}{}\n", column.name, column.help);
    }
    print(text);
    return exitDone;
}

} // namespace

Command columnsCommand() {
    return {.name = "columns",
            .summary = "List the figures that a table can have",
            .details = "Give some to a command as --columns NAME,NAME.",
            .example = "texelscope columns",
            .mostOperands = 0,
            .run = runColumns};
}

} // namespace txs::cli
