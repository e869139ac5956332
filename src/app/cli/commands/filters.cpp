#include <algorithm>

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/error.hpp"
#include "engine/tables/table.hpp"
#include "filters/search.hpp"
#include "finders/catalogue.hpp"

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

int runFilters(const Arguments& arguments) {
    const std::string words = fmt::format("{}", fmt::join(arguments.operands, " "));
    std::string text;
    for (const filters::Definition* filter : filters::search(words)) {
        text += fmt::format("{:<12}{}{}\n", filter->name, filter->summary,
                            filter->tolerance > 0 ? " (devices may round it differently)" : "");
        for (const filters::Parameter& parameter : filter->parameters) {
            text += describeParameter(parameter);
        }
    }
    if (text.empty()) {
        throw UsageError(
            fmt::format("no filter goes by '{}'; give no word, to list them all", words));
    }
    print(text);
    return exitDone;
}

int runFinders(const Arguments&) {
    const std::span<const filters::Parameter> shared = finders::sharedKeys();
    std::string text;
    for (const finders::Definition& finder : finders::catalogue()) {
        text += fmt::format("{:<12}{}\n", finder.name, finder.summary);
        for (filters::Parameter key : finder.parameters) {
            // One that must be given has no default to tell of.
            key.optional = key.optional || (key.sampleUnits && key.defaultValue != 0);
            if (std::ranges::count(shared, key.help, &filters::Parameter::help) == 0) {
                text += describeParameter(key);
            }
        }
    }
    text +=
        "Each also takes\n  channel   to look in, by its number from 0 or its name (default 0)\n";
    for (const filters::Parameter& key : shared) {
        text += describeParameter(key);
    }
    print(text);
    return exitDone;
}

} // namespace

Command findersCommand() {
    return {.name = "finders",
            .summary = "List the ways to find objects, and their keys",
            .details =
                "Give one to a command as --objects NAME or --objects NAME:key=value,key=value.",
            .example = "texelscope finders",
            .mostOperands = 0,
            .run = runFinders};
}

Command filtersCommand() {
    return {.name = "filters",
            .summary = "List the filters and their parameters",
            .usage = "[WORD...]",
            .details = "Words such as blur find some. Give one to a command as -f NAME or -f "
                       "NAME:key=value,key=value. A list is "
                       "written with slashes.",
            .example = "texelscope filters blur",
            .run = runFilters};
}

} // namespace txs::cli
