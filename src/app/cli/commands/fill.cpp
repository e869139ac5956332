#include <algorithm>
#include <charconv>

#include "cli/batch_command.hpp"
#include "cli/shared_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"

namespace txs::cli {
namespace {

std::vector<double> fillValues(const Arguments& arguments) {
    const std::string text = arguments.required("--value");
    std::vector<double> values;
    for (std::size_t at = 0; at <= text.size();) {
        const std::size_t end = std::min(text.find(',', at), text.size());
        const std::size_t first = std::min(text.find_first_not_of(" +", at), end);
        const auto [stop, error] =
            std::from_chars(text.data() + first, text.data() + end, values.emplace_back());
        if (error != std::errc() || stop != text.data() + end) {
            arguments.reject("--value", "numbers with commas between, such as 0 or 255,0,0");
        }
        at = end + 1;
    }
    return values;
}

int runFill(const Arguments& arguments) {
    if (!arguments.has("--regions") && !arguments.has("--mask")) {
        throw UsageError("--regions or --mask is missing");
    }
    Recipe recipe;
    recipe.fill = Fill{fillValues(arguments), arguments.has("--outside")};
    return runBatchCommand(
        arguments,
        {.recipe = recipe, .inputs = arguments.operands, .images = arguments.required("--output")});
}

} // namespace

Command fillCommand() {
    return {.name = "fill",
            .summary = "Set the pixels inside or outside regions to a value",
            .usage = "INPUT... (--regions FILE | --mask FILE) --value V -o OUT",
            .details = "One value sets every colour channel and keeps alpha.",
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
