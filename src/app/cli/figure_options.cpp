#include "cli/figure_options.hpp"

#include <cmath>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "core/parse_number.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

engine::BaselineFrames baselineOf(const Arguments& arguments) {
    const std::string text = arguments.text("--baseline");
    const std::size_t colon = text.find(':');
    const std::string first = text.substr(0, colon);
    const std::string end = text.substr(colon + 1);
    const engine::BaselineFrames all;
    const std::optional<std::uint64_t> low = first.empty() ? all.first : parseWhole(first);
    const std::optional<std::uint64_t> high = end.empty() ? all.end : parseWhole(end);
    if (colon == std::string::npos || !low || !high || *low >= *high) {
        arguments.reject("--baseline", "A:B, for the frames from A to before B, such as 0:10");
    }
    return {*low, *high};
}

} // namespace

Options columnOptions() {
    std::vector<std::string> names;
    for (const measures::Definition& column : measures::catalogue()) {
        names.emplace_back(column.usableName());
    }
    return {offering(names, {"--columns", "A,B,...",
                             "The figures, in place of the usual ones: " + measures::listNames()}),
            {"--wide", "", "One row a frame, with a column for each region, channel and figure"}};
}

Options traceOptions() {
    return {
        {"--background", "REGION", "Add the column net: each mean less this region's"},
        {"--baseline", "A:B",
         "Add the column dff: (F - F0) / F0, where F0 is the mean of F over "
         "frames A to B - 1"},
        {"--interval", "SECONDS", "The time from one frame to the next, in place of the file's"}};
}

void readFigureOptions(const Arguments& arguments, engine::TableSpec& table) {
    table.shape = arguments.has("--wide") ? engine::TableShape::Wide : engine::TableShape::Long;
    table.trace.background = arguments.text("--background");
    if (arguments.has("--baseline")) {
        table.trace.baseline = baselineOf(arguments);
    }
    if (arguments.has("--interval")) {
        table.interval = parseNumber(arguments.text("--interval"));
        if (!table.interval || !std::isfinite(*table.interval) || *table.interval <= 0) {
            arguments.reject("--interval", "a number of seconds, such as 0.05");
        }
    }
    if (arguments.has("--shard") && (table.trace.baseline || table.interval)) {
        report("each shard counts its own single images from 0, for --baseline and --interval; "
               "shard only stacks");
    }
    if (arguments.has("--columns")) {
        table.columns = measures::Columns::parse(arguments.text("--columns"));
    } else if (table.trace.any()) {
        table.columns = measures::Columns::parse("time,mean");
    }
}

Option alongOption() {
    return offering({"z", "t"},
                    {"--along", "AXIS", "Project along z or t, and keep the other axis"});
}

Options projectionOptions() {
    return {
        offering({"mean", "max", "min", "stddev"},
                 {"--projection", "KIND", "Work on each stack's mean, max, min or stddev picture"}),
        alongOption()};
}

std::optional<engine::ProjectionSpec> projectionOf(const Arguments& arguments,
                                                   std::string_view option) {
    const std::optional<std::size_t> kind =
        arguments.choice(option, {"mean", "max", "min", "stddev"});
    const std::optional<std::size_t> axis = arguments.choice("--along", {"z", "t"});
    if (!kind) {
        return axis ? throw UsageError(fmt::format("--along needs {}", option)) : std::nullopt;
    }
    engine::ProjectionSpec spec{.kind = static_cast<engine::ProjectionKind>(*kind),
                                .ddof = arguments.integer("--ddof", 0, 0, 1'000'000)};
    if (axis) {
        spec.along = static_cast<engine::StackAxis>(*axis);
    }
    return spec;
}

} // namespace txs::cli
