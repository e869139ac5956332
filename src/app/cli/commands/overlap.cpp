#include <cmath>

#include <fmt/core.h>

#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "engine/job/identity.hpp"
#include "engine/overlap/overlap_task.hpp"

namespace txs::cli {
namespace {

/// With no regions yet.
engine::OverlapSpec overlapOf(const Arguments& arguments) {
    if (!arguments.has("--regions")) {
        throw UsageError("--regions is missing; give the true regions");
    }
    arguments.forbidTogether("--found", "--objects");
    if (!arguments.has("--found") && !arguments.has("--objects")) {
        throw UsageError("--found or --objects is missing");
    }
    arguments.forbidTogether("--resume", "--total");
    arguments.forbidTogether("--resume", "--worst");
    const std::optional<double> iou =
        arguments.has("--iou") ? parseNumber(arguments.text("--iou")) : 0.5;
    if (!(iou >= 0 && iou < 1)) {
        arguments.reject("--iou", "a number from 0 to under 1, such as 0.75");
    }
    const std::optional<double> minScore = parseNumber(arguments.text("--min-score"));
    if (arguments.has("--min-score") && !(minScore && std::isfinite(*minScore))) {
        arguments.reject("--min-score", "a number, such as 0.25");
    }
    return {.iou = *iou,
            .ignoreClasses = arguments.has("--ignore-classes"),
            .minScore = minScore,
            .select = arguments.all("--select"),
            .byClass = arguments.has("--by-class"),
            .total = arguments.has("--total"),
            .worst = static_cast<std::size_t>(arguments.integer("--worst", 0, 1, 1'000'000))};
}

/// As the batch sees them. Its own regions are the found ones, so that a recipe applies to those.
Arguments forFoundRegions(Arguments arguments) {
    arguments.options.erase("--select");
    arguments.options.erase("--regions");
    if (arguments.has("--found")) {
        arguments.set("--regions", arguments.text("--found"));
    } else {
        arguments.options.erase("--positions");
    }
    return arguments;
}

int runOverlap(const Arguments& given) {
    engine::OverlapSpec spec = overlapOf(given);
    Arguments arguments = forFoundRegions(given);
    const engine::TableSpec table = tableSpec(arguments, Detail::Full);
    const bool listed = given.operands.empty() && !given.has("--list");
    if (listed) {
        for (const std::string_view option : {"--resume", "--shard", "--include", "--exclude"}) {
            if (given.has(option)) {
                throw UsageError(fmt::format("{} needs inputs; name the images", option));
            }
        }
        // With no input to match, each name in the file stands for itself.
        arguments.set("--ignore-folders", "");
    }
    const engine::JobOptions options = jobOptions(arguments);
    engine::JobOptions ofTruth{
        .read = options.read, .regionFile = given.text("--regions"), .regions = options.regions};
    ofTruth.regions.positions = given.has("--positions");
    spec.truth = engine::openRegionSource(ofTruth);
    for (const std::string& name : spec.select) {
        engine::checkRegionName(*spec.truth, name);
    }
    std::string name =
        fmt::format("overlap {}",
                    given.has("--output") ? engine::checksumOfRegions(ofTruth.regionFile, {}) : 0);
    for (const std::string& chosen : spec.select) {
        name += '\n' + chosen;
    }
    return runBatchCommand(
        arguments, {.table = table,
                    .inputs = arguments.operands,
                    .task = {.name = name,
                             .run = std::bind_front(
                                 listed ? engine::overlapListed : engine::overlapInputs, spec),
                             .inputs = listed ? std::make_shared<engine::InputList>() : nullptr}});
}

} // namespace

Command overlapCommand() {
    return {
        .name = "overlap",
        .summary = "Score found regions against true ones",
        .usage = "[INPUT...] --regions TRUTH (--found FILE | --objects SPEC) [OPTION...]",
        .details =
            "Pairs are made one to one, in falling order of IoU, and within a class if both "
            "sides have classes. The columns are file,frame,truth,found,matched,f1,pixel_iou. "
            "With no INPUT, the images are those that TRUTH lists.",
        .example = "texelscope overlap photo.png --regions zones.json --objects otsu",
        .options = {{{"--regions", "TRUTH", "The true regions: a file of any format, or a folder"},
                     {"--found", "FILE", "The found regions, likewise"},
                     {"--iou", "N", "A pair's IoU must be over this (default: 0.5)"},
                     {"--min-score", "N", "Leave out the found regions that have a lower score"},
                     {"--ignore-classes", "", "Pair regions whatever their classes"},
                     {"--select", "NAME", "Only this class; repeat it for more", "", true},
                     {"--by-class", "", "A row for each class"},
                     {"--total", "", "Pool the counts of all inputs"},
                     {"--worst", "N", "Only the N rows of lowest F1, from the worst"}},
                    without(optionsOf(OptionGroup::RegionRecipe), {"--per-region"}),
                    joined({optionNamed("--positions")}, optionsOf(OptionGroup::RegionFile)),
                    optionsOf(OptionGroup::Projection),
                    tableOptions(),
                    inputOptions(),
                    threadsAndTimingOptions()},
        .run = runOverlap};
}

} // namespace txs::cli
