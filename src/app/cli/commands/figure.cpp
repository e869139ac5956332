#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/core.h>

#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "engine/figure/figure_stack.hpp"

namespace txs::cli {
namespace {

/// From `[CHANNEL=]VALUE`.
std::pair<std::string, std::string> channelAndValue(const std::string& text) {
    const std::size_t sign = text.rfind('=');
    return {sign == std::string::npos ? "" : text.substr(0, sign), text.substr(sign + 1)};
}

std::uint32_t colorIn(std::string_view option, const std::string& text) {
    if (const std::optional<std::uint32_t> color = engine::parseColor(text)) {
        return *color;
    }
    throw UsageError(fmt::format("{} {}: give red, green, blue, cyan, magenta, yellow, orange, "
                                 "white, black or RRGGBB",
                                 option, text));
}

engine::Window windowIn(const std::string& text) {
    const std::vector<std::string> ends = partsBetween(':', text);
    const double low = parseNumber(ends.front()).value_or(NAN);
    const double high = parseNumber(ends.back()).value_or(NAN);
    if (ends.size() != 2 || !std::isfinite(high - low) || high <= low) {
        throw UsageError(fmt::format("--window {}: give LOW:HIGH, such as 100:4000", text));
    }
    return {low, high};
}

Rect cropIn(const Arguments& arguments) {
    std::vector<int> numbers;
    for (const std::string& part : partsBetween(',', arguments.text("--crop"))) {
        const std::optional<std::uint64_t> number = parseWhole(part);
        numbers.push_back(number && *number < 1U << 30U ? static_cast<int>(*number) : -1);
    }
    if (numbers.size() != 4 || std::ranges::min(numbers) < 0 || numbers[2] == 0 ||
        numbers[3] == 0) {
        arguments.reject("--crop", "X,Y,WIDTH,HEIGHT in pixels, such as 0,0,512,512");
    }
    return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

void readBar(const Arguments& arguments, engine::FigureStyle& style) {
    const std::string text = arguments.text("--bar");
    style.bar = text != "none";
    if (style.bar && arguments.has("--bar") && text != "auto") {
        const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
        const std::size_t unit = std::min(text.find_first_not_of(' ', digits), text.size());
        style.barLength = parseNumber(text.substr(0, digits));
        style.barUnit = tidyUnit(text.substr(unit));
        if (!(style.barLength > 0) || (unit < text.size() && style.barUnit.empty())) {
            arguments.reject("--bar", "a length such as 20 or 500nm, auto or none");
        }
    }
    if (arguments.has("--bar-color")) {
        style.barColor = colorIn("--bar-color", arguments.text("--bar-color"));
    }
}

int runFigure(const Arguments& arguments) {
    auto spec = std::make_shared<engine::FigureSpec>();
    if (arguments.has("--channels")) {
        spec->channels = partsBetween(',', arguments.text("--channels"));
        if (std::ranges::count(spec->channels, "") > 0) {
            arguments.reject("--channels", "names or numbers from 0, such as DAPI,2");
        }
    }
    for (const std::string& text : arguments.all("--color")) {
        const auto [channel, value] = channelAndValue(text);
        spec->colors.emplace_back(channel, colorIn("--color", value));
    }
    for (const std::string& text : arguments.all("--window")) {
        const auto [channel, value] = channelAndValue(text);
        spec->windows.emplace_back(channel, windowIn(value));
    }
    engine::FigureStyle& style = spec->style;
    if (arguments.has("--crop")) {
        style.crop = cropIn(arguments);
    }
    if (arguments.has("--outline")) {
        style.outlineColor = colorIn("--outline", arguments.text("--outline"));
    }
    style.outlineWidth = arguments.integer("--outline-width", 0, 1, 64);
    style.zoom = arguments.integer("--zoom", 0, 1, 256);
    style.panels = arguments.has("--panels");
    readBar(arguments, style);
    return runBatchCommand(
        arguments,
        {.inputs = arguments.operands, .images = arguments.required("--output"), .figure = spec});
}

} // namespace

Command figureCommand() {
    return {
        .name = "figure",
        .summary = "Draw channels in their colours, with outlines and a scale bar",
        .usage = "INPUT... [--regions FILE | --objects SPEC] -o OUT [OPTION...]",
        .details = "A figure is 8-bit RGB. A CHANNEL is a "
                   "name or a number from 0. Without one, a colour or a window is for them all. "
                   "Give windows to make the figures of several inputs comparable.",
        .example = "texelscope figure stack.tif --frames 0:1 --color green --pixel-size 0.65 -o "
                   "figure.png",
        .options =
            {{{"--channels", "A,B,...", "Show only these channels"},
              {"--color", "[CHANNEL=]COLOR", "A name such as magenta, or RRGGBB; repeat it", "",
               true},
              {"--window", "[CHANNEL=]LOW:HIGH",
               "The values of black and of full colour (default: from each input's first frame); "
               "repeat it",
               "", true},
              {"--crop", "X,Y,W,H", "Show only this part"},
              {"--zoom", "N",
               "Enlarge each pixel N times (default: 1, unless lettering needs more)"},
              {"--panels", "", "Give each channel a panel of its own, beside the merged one"}},
             {{"--bar", "LENGTH", "The scale bar's, such as 20um; auto (default) or none"},
              {"--bar-color", "COLOR", "Of the bar and its label (default: white)"},
              {"--outline", "COLOR", "In place of each region's own"},
              {"--outline-width", "N", "In pixels (default: by the figure's size)"}},
             regionSourceOptions(),
             optionsOf(OptionGroup::Projection),
             imageOptions(),
             inputOptions(),
             threadsAndTimingOptions()},
        .run = runFigure};
}

} // namespace txs::cli
