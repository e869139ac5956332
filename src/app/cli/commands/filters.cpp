#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "engine/tables/table.hpp"
#include "filters/catalogue.hpp"

namespace txs::cli {
namespace {

std::string describeParameter(const filters::Parameter& parameter) {
    const auto number = engine::formatNumber;
    std::string range;
    if (parameter.max < 1e9) {
        range = fmt::format("{} to {}, ", number(parameter.min), number(parameter.max));
    }
    return fmt::format("  {:<10}{} ({}default {}{})\n", parameter.name, parameter.help, range,
                       number(parameter.defaultValue),
                       parameter.sampleUnits ? " of full scale" : "");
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
            .details = "Give one to a command as -f NAME or -f NAME:key=value,key=value.",
            .example = "texelscope filters",
            .mostOperands = 0,
            .run = runFilters};
}

} // namespace txs::cli
