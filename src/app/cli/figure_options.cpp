#include "cli/figure_options.hpp"

#include <fmt/core.h>

#include "cli/job_options.hpp"

namespace txs::cli {

Options columnOptions() {
    return {optionNamed("--columns"),
            {"--wide", "", "One row a frame, with a column for each region, channel and figure"}};
}

Options traceOptions() {
    return optionsOf(OptionGroup::Traces);
}

Option alongOption() {
    return optionNamed("--along");
}

Options projectionOptions() {
    return optionsOf(OptionGroup::Projection);
}

std::optional<engine::ProjectionSpec> projectionOf(const Arguments& arguments,
                                                   std::string_view option) {
    engine::JobOptions options = jobOptions(arguments);
    if (arguments.has(option)) {
        engine::findOption("--projection")->read(arguments, option, options);
    } else if (options.along) {
        throw UsageError(fmt::format("--along needs {}", option));
    }
    return options.projectionSpec();
}

} // namespace txs::cli
