#include "cli/region_options.hpp"

#include <map>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "core/error.hpp"
#include "engine/picture/frame_regions.hpp"
#include "io/strings.hpp"

namespace txs::cli {

Options ruleOptions() {
    return {offering(
                {"opencv", "center", "coco"},
                {"--rule", "RULE", "opencv, center or coco, in place of the file's own fill rule"}),
            {"--rescale", "", "Scale regions that were saved for another image size"},
            {"--fractions", "", "Vertices are fractions of the image's width and height"},
            offering({"polygon", "xywh", "xyxy", "cxcywh"},
                     {"--shapes", "KIND",
                      "What bare numbers are: polygon, or boxes as xywh, xyxy or cxcywh"}),
            {"--region-columns", "LIST", "A region table's columns, such as name,x,y; - skips one"},
            {"--ignore-folders", "", "Match an input to regions that name another folder"}};
}

io::RegionOptions regionOptions(const Arguments& arguments) {
    const std::optional<FillRule> rule = parseFillRule(arguments.text("--rule"));
    if (arguments.has("--rule") && !rule) {
        arguments.reject("--rule", "opencv, center or coco");
    }
    const std::map<std::string, io::NumberLayout> layouts{
        {"polygon", io::NumberLayout::Polygon},
        {"xywh", io::NumberLayout::CornerAndSize},
        {"xyxy", io::NumberLayout::Corners},
        {"cxcywh", io::NumberLayout::CentreAndSize}};
    const auto layout = layouts.find(arguments.text("--shapes"));
    if (arguments.has("--shapes") && layout == layouts.end()) {
        arguments.reject("--shapes", "polygon, xywh, xyxy or cxcywh");
    }
    std::vector<std::string> columns;
    if (arguments.has("--region-columns")) {
        columns = partsBetween(',', arguments.text("--region-columns"));
    }
    return {.rule = rule,
            .rescale = arguments.has("--rescale"),
            .notice = [](const std::string& message) { report(message); },
            .numbers = layout == layouts.end() ? std::nullopt : std::optional(layout->second),
            .columns = std::move(columns),
            .fractions = arguments.has("--fractions"),
            .ignoreFolders = arguments.has("--ignore-folders"),
            .positions = arguments.has("--positions")};
}

Option regionsOption() {
    return {"--regions", "FILE", "A region file, a project, or a folder of region files"};
}

Option objectsOption() {
    return offering(
        {"otsu", "triangle", "level"},
        {"--objects", "SPEC",
         "Find regions in each frame: otsu, triangle or level:value=V, with the keys channel, "
         "sigma, dark, min, max, holes and edges, as in otsu:channel=1,min=20"});
}

Option positionsOption() {
    return {"--positions", "", "Keep each ImageJ ROI to its own plane of a stack"};
}

Options regionSourceOptions() {
    return joined({regionsOption(),
                   objectsOption(),
                   {"--mask", "FILE", "A mask image or .dat file; non-zero is inside"},
                   positionsOption(),
                   selectOption()},
                  ruleOptions());
}

bool hasRegionSource(const Arguments& arguments) {
    arguments.forbidTogether("--regions", "--mask");
    arguments.forbidTogether("--regions", "--objects");
    arguments.forbidTogether("--mask", "--objects");
    if (arguments.has("--objects")) {
        parseObjectSpec(arguments.text("--objects"));
    }
    return arguments.has("--regions") || arguments.has("--mask") || arguments.has("--objects");
}

std::shared_ptr<io::RegionSource> regionSource(const Arguments& arguments, bool usesMarks) {
    if (arguments.has("--positions") && !arguments.has("--regions")) {
        throw UsageError("--positions needs --regions, with ROIs that are tied to planes");
    }
    io::RegionOptions options = regionOptions(arguments);
    options.usesMarks = usesMarks;
    if (hasRegionSource(arguments) && arguments.has("--objects")) {
        return engine::objectSource(parseObjectSpec(arguments.text("--objects")));
    }
    if (arguments.has("--mask")) {
        return io::openMask(arguments.text("--mask"), options);
    }
    return arguments.has("--regions") ? io::openRegions(arguments.text("--regions"), options)
                                      : nullptr;
}

Option selectOption() {
    return {"--select", "NAME", "Keep only the regions of this name; may be repeated", "", true};
}

std::shared_ptr<engine::RegionSelection> regionSelection(const Arguments& arguments,
                                                         io::RegionSource* regions) {
    std::vector<std::string> names = arguments.all("--select");
    if (arguments.has("--background")) {
        names.push_back(arguments.text("--background"));
    }
    for (const std::string& name : names) {
        if (regions == nullptr) {
            throw UsageError(fmt::format("there are no regions, so none is named {}; add --regions",
                                         io::excerpt(name)));
        }
        engine::checkRegionName(*regions, name);
    }
    return arguments.has("--select") ? std::make_shared<engine::RegionSelection>(names) : nullptr;
}

void reportUnseen(const engine::RegionSelection* selection) {
    for (const std::string& name : selection ? selection->unseen() : std::set<std::string>()) {
        report(fmt::format("no input had a region named {}; check --select", io::excerpt(name)));
    }
}

} // namespace txs::cli
