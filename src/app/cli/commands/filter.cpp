#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "engine/labels/following.hpp"
#include "filters/catalogue.hpp"
#include "io/regions/format.hpp"

namespace txs::cli {
namespace {

/// With them, the regions do not limit the chain.
OwnTask savingRegions(const Arguments& arguments) {
    const engine::JobOptions options = jobOptions(arguments);
    if (options.regionFile.empty()) {
        throw UsageError("--save-regions needs --regions, with the labels of the inputs");
    }
    for (const std::string_view other :
         {"--objects", "--mask", "--positions", "--select", "--projection", "--grow", "--ring",
          "--where", "--shard"}) {
        arguments.forbidTogether("--save-regions", other);
    }
    const engine::FollowingLabels labels{options.regionFile, options.regions,
                                         arguments.text("--save-regions"),
                                         io::parseRegionFormat(arguments.text("--to"))};
    if (arguments.has("--to") && labels.format == nullptr) {
        arguments.reject("--to", io::regionFormatChoices());
    }
    return {.name = "labels", .run = engine::withFollowingLabels(labels)};
}

int runFilter(const Arguments& arguments) {
    Recipe recipe = jobOptions(arguments).recipe;
    if (recipe.chain.empty()) {
        throw UsageError("-f is missing; 'texelscope filters' lists the filters");
    }
    const bool follow = arguments.has("--save-regions");
    if (arguments.has("--to") && !follow) {
        throw UsageError("--to needs --save-regions; --ext gives the images' format");
    }
    recipe.limitToRegions = hasRegionSource(arguments) && !follow;
    if (const FilterStep* moving = filters::firstThatMoves(recipe.chain);
        moving != nullptr && recipe.limitToRegions) {
        throw UsageError(moving->name + " moves pixels, so its chain cannot be limited to regions; "
                                        "for them to follow it, add --save-regions OUT");
    }
    const BatchRequest request{.recipe = recipe,
                               .inputs = arguments.operands,
                               .images = arguments.required("--output"),
                               .task = follow ? savingRegions(arguments) : OwnTask()};
    Arguments rest = arguments;
    if (follow) {
        rest.options.erase("--regions");
    }
    return runBatchCommand(rest, request);
}

} // namespace

Command filterCommand() {
    const std::vector<std::string_view> formats = io::regionFormatNames();
    return {.name = "filter",
            .summary = "Run a chain of filters and write the images",
            .usage = "INPUT... -f SPEC... [--regions FILE] -o OUT [OPTION...]",
            .details = "With regions or a mask, only the pixels inside change. With "
                       "--save-regions, the regions follow the chain instead.",
            .example = "texelscope filter photo.png -f gaussian:sigma=2 -f sobel -o edges.png",
            .options = {optionsOf(OptionGroup::Chain),
                        regionSourceOptions(),
                        {{"--save-regions", "OUT",
                          "Write the regions for the new images: a COCO file, or a folder"},
                         offering({formats.begin(), formats.end()},
                                  {"--to", "FORMAT", "Their format, if it is not the source's"})},
                        optionsOf(OptionGroup::Projection),
                        imageOptions(),
                        joined(inputOptions(), {sizeOption()}),
                        deviceAndTimingOptions()},
            .run = runFilter};
}

} // namespace txs::cli
