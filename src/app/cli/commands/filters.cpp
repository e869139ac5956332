#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "engine/tables/table.hpp"
#include "filters/catalogue.hpp"

namespace txs::cli {
namespace {

std::string describeParameter(const filters::Parameter& parameter) {
    const auto number = engine::formatNumber;
    std::vector<std::string> notes;
    if (parameter.isNumeric() && parameter.max < 1e9) {
        notes.push_back(fmt::format("{} to {}", number(parameter.min), number(parameter.max)));
    }
    if (!parameter.choices.empty()) {
        notes.push_back(fmt::format("{}", fmt::join(parameter.choices, ", ")));
        notes.push_back("default " + parameter.choices.front());
    } else if (parameter.isNumeric() && !parameter.optional) {
        const bool share = parameter.sampleUnits && parameter.defaultValue != 0;
        notes.push_back("default " + number(parameter.defaultValue) +
                        (share ? " of full scale" : ""));
    }
    return fmt::format("  {:<10}{}{}\n", parameter.name, parameter.help,
                       notes.empty() ? "" : fmt::format(" ({})", fmt::join(notes, ", ")));
}

int runFilters(const Arguments&) {
    std::string text;
    for (const filters::Definition& filter : filters::catalogue()) {
        text += fmt::format("{:<12}{}\n", filter.name, filter.summary);
        for (const filters::Parameter& parameter : filter.parameters) {
            text += describeParameter(parameter);
        }
    }
    print(text);
    return exitDone;
}

} // namespace

Command filtersCommand() {
    return {.name = "filters",
            .summary = "List the filters and their parameters",
            .details = "Give one to a command as -f NAME or -f NAME:key=value,key=value. A list is "
                       "written with slashes.",
            .example = "texelscope filters",
            .mostOperands = 0,
            .run = runFilters};
}

} // namespace txs::cli
