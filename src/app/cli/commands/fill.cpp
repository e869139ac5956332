#include <algorithm>

#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/output_options.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

std::vector<Number> typedFillValues(const Arguments& arguments) {
    std::vector<Number> values;
    for (const std::string& part : partsBetween(',', arguments.required("--value"))) {
        const std::optional<Number> value = Number::parse(io::trimmed(part));
        if (!value) {
            arguments.reject("--value", "numbers with commas between, such as 0 or 255,0,0");
        }
        values.push_back(*value);
    }
    return values;
}

int runFill(const Arguments& arguments) {
    if (!hasRegionSource(arguments)) {
        throw UsageError("--regions, --objects or --mask is missing");
    }
    Recipe recipe;
    recipe.fill = Fill{typedFillValues(arguments), arguments.has("--outside")};
    return runBatchCommand(
        arguments,
        {.recipe = recipe, .inputs = arguments.operands, .images = arguments.required("--output")});
}

} // namespace

Command fillCommand() {
    return {.name = "fill",
            .summary = "Set the pixels inside or outside regions to a value",
            .usage = "INPUT... (--regions FILE | --objects SPEC | --mask FILE) --value V -o OUT",
            .details = "One value sets every colour channel and makes alpha opaque.",
            .example = "texelscope fill frames --regions zones.json --value 0 -o blanked",
            .options = {{{"--value", "V[,V...]", "In sample units: one, or one for each channel"},
                         {"--outside", "", "Fill the pixels that are in no region"}},
                        regionSourceOptions(),
                        imageOptions(),
                        inputOptions(),
                        deviceAndTimingOptions()},
            .run = runFill};
}

} // namespace txs::cli
