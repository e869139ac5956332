#include "cli/input_options.hpp"
#include "cli/protect.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "engine/objects/finder.hpp"
#include "io/file_ledger.hpp"

#ifdef TEXELSCOPE_BUILD_VIEWER
#include "cli/job_options.hpp"
#include "viewer/viewer.hpp"
#endif

namespace txs::cli {
namespace {

int runView(const Arguments& arguments) {
    const engine::JobOptions options = jobOptions(arguments);
    engine::checkPreparation(options.regionRecipe.prepare);
    const engine::DeviceRequest& device = options.device;
    const bool displays = device.kind == nullptr || device.kind->can.shaders;
    if (displays && device.number) {
        throw UsageError("the viewer's GL device is the display's own; give --device no number");
    }
    if (arguments.has("--compare") && arguments.operands.empty() && !arguments.has("--project") &&
        !arguments.has("--sample")) {
        throw UsageError("--compare gives side B; give side A too, as in: a.exr --compare b.exr");
    }
    if (arguments.has("--found") && arguments.operands.empty() && !arguments.has("--project")) {
        throw UsageError("--found gives regions to score; give their images too, as in: images "
                         "--regions truth.json --found results.json");
    }
    arguments.forbidTogether("--compare", "--found");
    for (const char* sideB : {"--compare", "--found"}) {
        io::markAsRead(io::fileStatus(arguments.text(sideB)));
    }
    protectInputs(arguments);
#ifdef TEXELSCOPE_BUILD_VIEWER
    // Opened here, so that a device that cannot be had is an error before there is a window.
    const std::string described =
        displays ? "gl, the display's" : engine::openDevice(device).describe();
    RegionRecipe regionRecipe = options.regionRecipe;
    regionRecipe.anywhere =
        regionRecipe.objects && options.regionFile.empty() && options.maskFile.empty();
    const Size size = arguments.size("--size").value_or(viewer::ViewerOptions().shaderSize);
    StageLog stages(arguments);
    const int status = viewer::run({.inputs = arguments.operands,
                                    .sample = arguments.has("--sample"),
                                    .regions = arguments.text("--regions"),
                                    .project = arguments.text("--project"),
                                    .screenshot = arguments.text("--screenshot"),
                                    .timeline = stages.timeline(),
                                    .windowSize = arguments.size("--window"),
                                    .read = options.read,
                                    .regionOptions = options.regions,
                                    .device = {displays ? nullptr : device.kind, device.number},
                                    .threads = device.options.threads,
                                    .textureLimit = device.options.textureLimit,
                                    .regionRecipe = regionRecipe,
                                    .compare = arguments.text("--compare"),
                                    .mask = arguments.text("--mask"),
                                    .found = arguments.text("--found"),
                                    .shaderSize = size});
    stages.publish(described);
    return status;
#else
    throw Error("this build has no viewer; build again with -DTEXELSCOPE_BUILD_VIEWER=ON, or see "
                "texelscope --help for the commands that need none");
#endif
}

} // namespace

Command viewCommand() {
    Options device = deviceAndTimingOptions();
    device.front().help = "Where to filter and measure; auto and gl are the display's GL";
    return {.name = "view",
            .summary = "Open images, stacks, folders or a project in the viewer",
            .usage = "[INPUT...] [--regions FILE] [--project FILE] [--screenshot PNG]",
            .details = "The word 'view' may be left out.",
            .example = "texelscope view photo.jpg --regions zones.json",
            .options = {{{"--project", "FILE", "Open this project if it exists, and save to it"},
                         {"--compare", "B", "Compare with this image, stack or folder"},
                         {"--found", "FILE", "Score these regions against those of --regions"},
                         {"--sample", "", "Open a generated picture with a region on it"},
                         {"--screenshot", "PNG", "Write the window once results are in, and exit"},
                         {"--window", "WxH", "The size of the window"},
                         sizeOption()},
                        joined({optionNamed("--regions"), optionNamed("--mask"),
                                optionNamed("--positions")},
                               joined(optionsOf(OptionGroup::RegionRecipe),
                                      optionsOf(OptionGroup::RegionFile))),
                        frameOptions(),
                        device},
            .run = runView};
}

} // namespace txs::cli
