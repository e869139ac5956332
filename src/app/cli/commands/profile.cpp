#include <algorithm>

#include <fmt/core.h>

#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "engine/profile/profile_task.hpp"
#include "io/regions/image_drafts.hpp"

namespace txs::cli {
namespace {

std::vector<Mark> typedLines(const Arguments& arguments) {
    std::vector<Mark> lines;
    for (const std::string& text : arguments.all("--line")) {
        Ring points;
        try {
            points = io::region_io::pairsOf(io::region_io::numbersIn(text));
            std::for_each(points.begin(), points.end(), checkVertex);
        } catch (const Error& error) {
            throw UsageError(fmt::format("--line {}: {}", text, error.what()));
        }
        if (points.size() < 2) {
            throw UsageError(fmt::format("--line {}: give two points or more, as X,Y,X,Y", text));
        }
        lines.push_back({std::to_string(lines.size() + 1), Mark::Kind::Line, std::move(points)});
    }
    return lines;
}

int runProfile(const Arguments& arguments) {
    arguments.forbidTogether("--regions", "--line");
    if (!arguments.has("--regions") && !arguments.has("--line")) {
        throw UsageError("--line or --regions is missing");
    }
    const engine::ProfileSpec spec{.lines = typedLines(arguments),
                                   .regionsPath = arguments.text("--regions"),
                                   .width = arguments.integer("--width", 0, 1, 0xFFFF),
                                   .byPosition = arguments.has("--positions")};
    return runBatchCommand(
        arguments,
        {.table = tableSpec(arguments, Detail::Full),
         .inputs = arguments.operands,
         .base = {.regions = {.usesMarks = true}},
         .task = {.name = "profile", .run = std::bind_front(engine::profileInputs, spec)}});
}

} // namespace

Command profileCommand() {
    return {.name = "profile",
            .summary = "Print the values along lines, by distance",
            .usage = "INPUT... (--regions FILE | --line X,Y,X,Y...) [--width N] [OPTION...]",
            .details = "Samples are bilinear and a pixel apart. Whole coordinates are the centres "
                       "of pixels. The columns are "
                       "file,frame,line,channel,distance,unit,value.",
            .example = "texelscope profile stack.tif --line 10,20,50,20 --width 3",
            .options = {{{"--line", "X,Y,X,Y...", "A line through these points; repeat it for more",
                          "", true},
                         {"--width", "N",
                          "Average N samples across each line (default: its own width, or 1)"}},
                        joined({optionNamed("--regions"), optionNamed("--positions")},
                               without(optionsOf(OptionGroup::RegionFile), {"--rule"})),
                        optionsOf(OptionGroup::Projection),
                        tableOptions(),
                        inputOptions(),
                        threadsAndTimingOptions()},
            .run = runProfile};
}

} // namespace txs::cli
