#include <fmt/core.h>

#include "cli/batch_command.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/like_image.hpp"
#include "cli/mask_output.hpp"
#include "cli/output_options.hpp"
#include "cli/posix_process.hpp"
#include "cli/protect.hpp"
#include "cli/region_options.hpp"
#include "cli/stage_log.hpp"
#include "core/error.hpp"
#include "engine/batch/batch.hpp"
#include "io/image/image_writer.hpp"
#include "io/paths.hpp"

namespace txs::cli {
namespace {

io::RegionTarget targetOfSize(const Arguments& arguments) {
    const std::optional<Size> size = arguments.size("--size");
    if (!size) {
        throw UsageError("--size or --like is missing, and no input is given");
    }
    const std::uint64_t limit = jobOptions(arguments).read.maxPixels;
    if (static_cast<std::uint64_t>(size->area()) > limit) {
        throw FileError(arguments.text("--output"),
                        fmt::format("{}x{} is past the limit of {} pixels; --max-pixels raises it",
                                    size->width, size->height, limit));
    }
    return {.size = size};
}

int runMaskBatch(const Arguments& arguments, engine::MaskKind kind,
                 const std::vector<std::string>& inputs) {
    return runBatchCommand(
        arguments, {.inputs = inputs, .images = arguments.required("--output"), .masks = kind});
}

int runOneMask(const Arguments& arguments, engine::MaskKind kind) {
    const std::string source = arguments.required("--regions");
    const std::string output = arguments.required("--output");
    const io::RegionOptions options = jobOptions(arguments).regions;
    StageLog log(arguments);
    engine::DeviceRequest device = deviceRequest(arguments);
    device.options.timeline = log.timeline();
    std::optional<LikeImage> like;
    const io::RegionTarget target = arguments.has("--like")
                                        ? like.emplace(arguments.text("--like"), arguments).target()
                                        : targetOfSize(arguments);
    io::checkMaskPath(output);
    protectInputs(arguments);

    const std::unique_ptr<io::RegionSource> regions = io::openRegions(source, options);
    if (like &&
        (regions->isPerFrame() || like->isLarge() || jobOptions(arguments).read.level > 0)) {
        return runMaskBatch(arguments, kind, {target.imagePath});
    }
    std::shared_ptr<const io::RegionSet> set = regions->regionsFor(target);
    if (io::openFramedSet(*set)) {
        if (like) {
            return runMaskBatch(arguments, kind, {target.imagePath});
        }
        throw FileError(source,
                        "its regions keep to frames; name their video or stack with --like");
    }
    engine::MaskSpec spec{kind};
    if (kind == engine::MaskKind::Classes) {
        spec.classes = engine::classValuesOf(*regions, *set);
    }
    if (const auto selection = regionSelection(arguments, regions.get())) {
        set = selection->of(set);
        reportUnseen(selection.get());
    }
    const engine::ChosenDevice chosen = engine::openDevice(device);
    catchInterrupts();
    try {
        device::Device& worker = *chosen.device;
        Image mask;
        engine::drawMaskImage(worker, worker.rasterize(set->regions, *target.size), set->regions,
                              spec, mask);
        const ImageView pixels = mask.view();
        worker.finish();
        const CpuStage stage(log.timeline(), StageKind::Encode, pixels.format.bytes());
        Metadata scale;
        if (like) {
            const Metadata& stack = like->info().metadata;
            scale = engine::metadataOfMask(
                {.pixelSize = stack.pixelSize, .georeference = stack.georeference});
        }
        if (const std::optional<PixelSize> given = jobOptions(arguments).read.pixelSize) {
            scale.correctPixelSize(*given);
        }
        io::writeImage(output, pixels, scale, {.labels = true});
    } catch (const std::exception&) {
        throw Error(engine::describeFailure(output));
    }
    if (kind == engine::MaskKind::Classes) {
        writeClassTable(spec.classes, io::folderOf(output));
    }
    log.publish(chosen.describe());
    return exitDone;
}

int runMask(const Arguments& arguments) {
    arguments.forbidTogether("--labels", "--classes");
    arguments.forbidTogether("--objects", "--classes");
    const engine::MaskKind kind = arguments.has("--labels")    ? engine::MaskKind::Labels
                                  : arguments.has("--classes") ? engine::MaskKind::Classes
                                                               : engine::MaskKind::Union;
    const bool inputs = !arguments.operands.empty() || arguments.has("--list");
    for (const std::string_view option : {"--size", "--like"}) {
        if (inputs && arguments.has(option)) {
            throw UsageError(fmt::format("each input gives its mask a size; drop {}", option));
        }
    }
    if (!inputs) {
        for (const std::string_view option :
             {"--ext", "--resume", "--shard", "--include", "--exclude"}) {
            if (arguments.has(option)) {
                throw UsageError(fmt::format("{} needs inputs; name some, or drop it", option));
            }
        }
        arguments.forbidTogether("--size", "--like");
        if (jobOptions(arguments).regionRecipe == RegionRecipe() && !arguments.has("--positions")) {
            return runOneMask(arguments, kind);
        }
        if (!arguments.has("--like")) {
            throw UsageError("--objects, --grow, --ring, --where and --positions need an image's "
                             "frames; name an input");
        }
    }
    if (!hasRegionSource(arguments)) {
        throw UsageError("--regions or --objects is missing");
    }
    return runMaskBatch(arguments, kind, inputs ? arguments.operands : arguments.all("--like"));
}

} // namespace

Command maskCommand() {
    return {
        .name = "mask",
        .summary = "Write regions as masks, label images or class images",
        .usage = "(INPUT... | --size WxH | --like IMAGE) (--regions FILE | --objects SPEC) -o OUT",
        .details = "Each INPUT gets one, in the folder OUT. A mask is u8, 0 or 255. A .dat or .raw "
                   "file has no header.",
        .example = "texelscope mask --regions zones.json --like photo.png -o mask.png",
        .options = {joined({optionNamed("--regions"), optionNamed("--positions"),
                            optionNamed("--select")},
                           joined(optionsOf(OptionGroup::RegionRecipe),
                                  optionsOf(OptionGroup::RegionFile))),
                    {{"--size", "WxH", "The size of the one mask"},
                     {"--like", "IMAGE", "Take the size from this image"},
                     {"--labels", "",
                      "Each region's own number, or else its place from 1, as u16 or wider"},
                     {"--classes", "", "Each region's class id; classes.csv beside it names them"}},
                    optionsOf(OptionGroup::Projection),
                    imageOptions(),
                    inputOptions(),
                    deviceAndTimingOptions()},
        .run = runMask};
}

} // namespace txs::cli
