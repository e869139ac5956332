#include <fmt/core.h>

#include "cli/posix_process.hpp"
#include "cli/protect.hpp"
#include "cli/shared_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "engine/batch.hpp"
#include "io/image/image_writer.hpp"

namespace txs::cli {
namespace {

io::RegionTarget maskTarget(const Arguments& arguments) {
    arguments.forbidTogether("--size", "--like");
    if (arguments.has("--like")) {
        return likeTarget(arguments);
    }
    const std::optional<Size> size = arguments.size("--size");
    if (!size) {
        throw UsageError("--size or --like is missing");
    }
    const std::uint64_t limit = readOptions(arguments).maxPixels;
    if (static_cast<std::uint64_t>(size->area()) > limit) {
        throw FileError(arguments.text("--output"),
                        fmt::format("{}x{} is past the limit of {} pixels; --max-pixels raises it",
                                    size->width, size->height, limit));
    }
    return {.size = size};
}

int runMask(const Arguments& arguments) {
    const std::string source = arguments.required("--regions");
    const std::string output = arguments.required("--output");
    const bool labels = arguments.has("--labels");
    const io::RegionOptions options = regionOptions(arguments);
    StageLog log(arguments);
    engine::DeviceRequest device = deviceRequest(arguments);
    device.options.timeline = log.timeline();
    const io::RegionTarget target = maskTarget(arguments);
    io::checkMaskPath(output);
    protectInputs(arguments);

    const auto set = io::openRegions(source, options)->regionsFor(target);
    if (labels && set->regions.size() > 65535) {
        throw FileError(source, fmt::format("{} regions are past the 65535 that a u16 label image "
                                            "can number; drop --labels, or split the file",
                                            set->regions.size()));
    }
    const engine::ChosenDevice chosen = engine::openDevice(device);
    catchInterrupts();
    try {
        device::Device& worker = *chosen.device;
        const device::Frame mask =
            worker.draw(worker.rasterize(set->regions, *target.size), labels);
        Image scratch;
        const ImageView pixels = worker.pixels(mask, scratch);
        worker.finish();
        const CpuStage stage(log.timeline(), StageKind::Encode, pixels.format.bytes());
        io::writeImage(output, pixels);
    } catch (const std::exception&) {
        throw Error(engine::describeFailure(output));
    }
    log.publish(chosen.describe());
    return exitDone;
}

} // namespace

Command maskCommand() {
    return {.name = "mask",
            .summary = "Write regions as a mask or a label image",
            .usage = "--regions FILE (--size WxH | --like IMAGE) [--labels] -o OUT",
            .details = "A mask is u8, 0 or 255. A .dat or .raw file has no header.",
            .example = "texelscope mask --regions zones.json --like photo.png -o mask.png",
            .options = {joined({regionsOption()}, ruleOptions()),
                        {{"--size", "WxH", "The size of the mask"},
                         {"--like", "IMAGE", "Take the size from this image"},
                         {"--labels", "", "u16, with each region's number from 1; later ones win"},
                         {"--output", "OUT", "The image to write", "-o"}},
                        readingOptions(),
                        deviceAndTimingOptions()},
            .mostOperands = 0,
            .run = runMask};
}

} // namespace txs::cli
