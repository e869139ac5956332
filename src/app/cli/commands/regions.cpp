#include "cli/console.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/like_image.hpp"
#include "cli/output_options.hpp"
#include "cli/posix_process.hpp"
#include "cli/protect.hpp"
#include "cli/region_options.hpp"
#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "engine/batch/outputs.hpp"
#include "io/image/zarr/zarr.hpp"
#include "io/labels/set_conversion.hpp"
#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/framed_draft.hpp"
#include "io/regions/yolo/yolo.hpp"

namespace txs::cli {
namespace {

/// The count and the box are of the region's pixels, within the image if its size is known.
class RegionList {
public:
    RegionList(engine::TableFormat format, bool byFrame)
        : table_(format, headings(byFrame)), byFrame_(byFrame) {
        print(table_.header());
    }

    void add(const io::RegionSet& set, std::size_t frame = 0) {
        for (const Region& region : set.regions) {
            const auto [count, box] =
                extentOf(region, set.imageSize ? Rect::of(*set.imageSize) : pixelBounds(region));
            if (byFrame_) {
                table_.integer(frame);
            }
            table_.text(region.name).text(toString(region.rule));
            table_.integer(region.parts.size()).integer(count);
            for (const int value : {box.x, box.y, box.width, box.height}) {
                box.empty() ? table_.blank() : table_.number(value);
            }
            if (table_.bytes() > 65536) {
                print(table_.take());
            }
        }
        print(table_.take());
    }

private:
    static std::vector<std::string_view> headings(bool byFrame) {
        std::vector<std::string_view> all{"frame", "region", "rule",  "parts", "count",
                                          "x",     "y",      "width", "height"};
        all.erase(all.begin(), all.begin() + (byFrame ? 0 : 1));
        return all;
    }

    engine::TableWriter table_;
    bool byFrame_;
};

/// Null if the regions are only listed.
const io::RegionFormat* conversionFormat(const Arguments& arguments) {
    if (!arguments.has("--output")) {
        for (const std::string option : {"--to", "--keep-pixels", "--class", "--separate"}) {
            if (arguments.has(option)) {
                throw UsageError(option + " needs -o");
            }
        }
        return nullptr;
    }
    arguments.forbidTogether("--output", "--format");
    if (arguments.has("--to")) {
        const io::RegionFormat* format = io::parseRegionFormat(arguments.text("--to"));
        if (format == nullptr) {
            arguments.reject("--to", io::regionFormatChoices());
        }
        return format;
    }
    const std::string path = arguments.text("--output");
    const io::RegionFormat* format = io::regionFormatForPath(path);
    if (format == nullptr) {
        throw UsageError(path + ": the name gives no region format; end it in .json, .geojson or "
                                ".zip, or add --to");
    }
    return format;
}

/// Objects are named by their numbers, which a training set must not take for classes.
std::string classOfAll(const Arguments& arguments, const io::RegionFormat* format) {
    using namespace io::region_io;
    const bool objects = arguments.has("--objects") && !arguments.has("--per-region");
    return objects && !arguments.has("--class") &&
                   (format == &cocoFormat() || format == &yoloFormat())
               ? std::string(classOfUnclassed)
               : arguments.text("--class");
}

bool isRegionsFolder(const std::string& path) {
    return io::fileStatus(path).kind == io::FileKind::Folder ? !io::isZarrImage(path)
                                                             : path.ends_with('/');
}

/// The images in and under a folder, with their sizes.
std::vector<io::SetImage> imagesLike(const Arguments& arguments, const std::string& folder,
                                     const io::SetConversion& request) {
    engine::InputList inputs;
    inputs.add(folder);
    io::ReadOptions options = jobOptions(arguments).read;
    options.inWindows = true;
    inputs.keepOneOfEachSet(options.channelFiles);
    std::vector<io::SetImage> images;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (!inputs.problem(index).empty()) {
            request.failed(std::string(inputs.problem(index)));
            continue;
        }
        try {
            const std::string path = inputs.path(index);
            const io::ImageInfo info = inputs.input(index).open(options)->info();
            // A single image may be one frame of a sequence.
            images.push_back({inputs.relativePath(index),
                              {path, info.format.size(), 0, info.frames == 1 ? 1U : 0U}});
        } catch (const FileError& error) {
            request.failed(error.what());
        }
    }
    return images;
}

/// Whether the output is one image's file, and not a folder or a file of many.
bool isOneImageFile(const io::SetConversion& request) {
    return request.format->writeSet == nullptr && !isRegionsFolder(request.output) &&
           io::regionFormatForPath(request.output) != nullptr;
}

int convertImages(
    io::SetConversion request, io::RegionSource& source,
    const std::function<std::vector<io::SetImage>(const io::SetConversion&)>& images) {
    if (isOneImageFile(request)) {
        throw FileError(request.source,
                        "it holds the regions of many images, and that format holds one's; add "
                        "--to coco, name one with --like, or give -o a folder and --to its format");
    }
    int status = exitDone;
    request.failed = [&](const std::string& message) {
        report(message);
        status = exitFailed;
    };
    // From there on, Ctrl+C waits for the last file.
    request.beforeWriting = catchInterrupts;
    if (images) {
        request.images = images(request);
    }
    io::convertSet(request, source);
    return status;
}

/// `like` is an image, a folder of them, or empty.
int convertRegions(const Arguments& arguments, const std::string& like,
                   const io::SetConversion& request, io::RegionSource& source) {
    if (isRegionsFolder(like)) {
        return convertImages(request, source, [&](const io::SetConversion& reporting) {
            return imagesLike(arguments, like, reporting);
        });
    }
    const bool one = source.isPerImage()
                         ? source.images().size() == 1 && request.format->writeSet == nullptr &&
                               !isRegionsFolder(request.output) &&
                               !io::extensionOf(request.output).empty()
                         : !source.followsFrames() || isOneImageFile(request);
    if (like.empty() && !one) {
        return convertImages(request, source, {});
    }
    io::convertOne(request, source, likeTarget(arguments));
    return exitDone;
}

/// The image whose frames each have regions of their own, or empty. A label stack is its own.
std::string framesWanted(const Arguments& arguments, const io::RegionSource& source) {
    if (!source.isPerFrame() || arguments.has("--like")) {
        return source.isPerFrame() ? arguments.text("--like") : "";
    }
    const std::string& given = arguments.operands.front();
    return arguments.has("--objects") || io::looksLikeImage(io::InputFile(given).head()) ? given
                                                                                         : "";
}

/// Regions that are worked out when they are asked for.
class FoundRegions final : public io::RegionSource {
public:
    using Find = std::function<io::RegionSet(const io::RegionTarget&)>;

    FoundRegions(Find find, bool tracked) : find_(std::move(find)), tracked_(tracked) {}

    std::shared_ptr<const io::RegionSet> regionsFor(const io::RegionTarget& target) override {
        return std::make_shared<io::RegionSet>(find_(target));
    }
    [[nodiscard]] bool isPerImage() const override { return true; }
    [[nodiscard]] bool followsFrames() const override { return tracked_; }

private:
    Find find_;
    bool tracked_;
};

/// The regions of one image's frames: to one file, or else to an image for each frame.
int convertFrames(LikeImage& image, const io::SetConversion& request, io::RegionSource& source) {
    const io::RegionFormat& format = *request.format;
    const bool several = image.frames() > 1;
    if (several && !isOneImageFile(request) &&
        (!format.holds.positions || isRegionsFolder(request.output))) {
        FoundRegions found(
            [&](const io::RegionTarget& target) { return *image.regionsOn(target.frame, source); },
            source.followsFrames());
        return convertImages(request, found, [&](const io::SetConversion&) {
            std::vector<io::SetImage> frames;
            for (std::size_t frame = 0; frame < image.frames(); ++frame) {
                frames.push_back(
                    {io::region_io::frameName(image.numberOf(frame)),
                     {image.target().imagePath, image.target().size, frame, image.frames()}});
            }
            return frames;
        });
    }
    // Tracks stay tracks.
    if (format.holds.frames && source.followsFrames() && !source.isPerImage() &&
        image.frames() == image.info().frames && several && source.recipe().empty()) {
        io::convertOne(request, source, image.target());
        return exitDone;
    }
    FoundRegions found([&](const io::RegionTarget&) { return image.outlines(source, format); },
                       source.followsFrames());
    io::convertOne(request, found, image.target());
    return exitDone;
}

/// Lists the regions, or converts them if `request` has an output.
int listOrConvert(const Arguments& arguments, const io::SetConversion& request,
                  io::RegionSource& source) {
    const auto selected = [&](const std::shared_ptr<const io::RegionSet>& set) {
        return request.narrow ? request.narrow(set) : set;
    };
    const bool converting = !request.output.empty();
    const std::string frames = framesWanted(arguments, source);
    if (converting && (frames.empty() || (isRegionsFolder(frames) && source.followsFrames()))) {
        return convertRegions(arguments, arguments.text("--like"), request, source);
    }
    if (frames.empty()) {
        const auto all = source.regionsFor(likeTarget(arguments));
        const std::unique_ptr<io::RegionSource> framed = io::openFramedSet(*all);
        RegionList list(tableFormat(arguments), framed != nullptr);
        if (!framed) {
            list.add(*selected(all));
            return exitDone;
        }
        for (const io::RegionTarget& frame : framed->images()) {
            list.add(*selected(framed->regionsFor({frame.imagePath, all->imageSize})),
                     *io::region_io::frameNamed(frame.imagePath));
        }
        return exitDone;
    }
    if (isRegionsFolder(frames)) {
        if (!converting) {
            throw UsageError(
                frames + ": a folder's regions are converted, not listed; add -o, or use measure");
        }
        FoundRegions found(
            [&](const io::RegionTarget& target) {
                return LikeImage(target.imagePath, arguments).outlines(source, *request.format);
            },
            false);
        return convertRegions(arguments, frames, request, found);
    }
    LikeImage image(frames, arguments);
    if (converting) {
        return convertFrames(image, request, source);
    }
    RegionList list(tableFormat(arguments), image.info().frames > 1);
    for (std::size_t frame = 0; frame < image.frames(); ++frame) {
        list.add(*selected(image.regionsOn(frame, source)), image.numberOf(frame));
    }
    return exitDone;
}

int runRegions(const Arguments& arguments) {
    const bool objects = arguments.has("--objects");
    if (arguments.has("--regions") && !objects) {
        throw UsageError("--regions is for --objects to lie in; name the file by itself");
    }
    engine::JobOptions derived = jobOptions(arguments);
    if (derived.read.level > 0) {
        throw UsageError("region files are at full resolution, so regions takes no --level");
    }
    engine::checkRegionSource(derived, !objects);
    if (!objects && !derived.regionRecipe.empty() && !arguments.has("--like")) {
        throw UsageError("--grow, --ring and --where need the image; name it with --like");
    }
    if (objects && arguments.operands.empty() != arguments.has("--like")) {
        throw UsageError(
            "--objects needs one image or folder; name it once, with or without --like");
    }
    if (!objects && arguments.operands.empty()) {
        throw UsageError("no region file is given");
    }
    const io::RegionFormat* conversion = conversionFormat(arguments);
    tableFormat(arguments);
    const std::string output = arguments.text("--output");
    io::RegionOptions options = jobOptions(arguments).regions;
    if (conversion != nullptr) {
        options.forWriting = true;
        options.usesMarks = true;
        // With no input to match, each name in the file stands for itself.
        options.ignoreFolders = options.ignoreFolders || !arguments.has("--like");
    }
    static_cast<void>(jobOptions(arguments).projectionSpec());
    protectInputs(arguments);
    if (conversion != nullptr &&
        (conversion->syntax != io::RegionFormat::Syntax::Bytes || io::hasImageExtension(output))) {
        engine::refuseTextOverImage(output);
    }

    if (!objects) {
        derived.regionFile = arguments.operands.front();
        derived.regions = options;
    }
    const std::shared_ptr<io::RegionSource> source = engine::openRegionSource(derived);
    io::SetConversion request{objects ? "--objects" : arguments.operands.front(), options, output,
                              conversion, arguments.has("--keep-pixels")};
    request.instances = {classOfAll(arguments, conversion), arguments.has("--separate")};
    const auto selection = regionSelection(arguments, source.get());
    if (selection) {
        request.narrow = [&](const std::shared_ptr<const io::RegionSet>& set) {
            return selection->of(set);
        };
    }
    const int status = listOrConvert(arguments, request, *source);
    reportUnseen(selection.get());
    return status;
}

} // namespace

Command regionsCommand() {
    const std::vector<std::string_view> formats = io::regionFormatNames();
    return {
        .name = "regions",
        .summary = "List the regions in a file, or convert it",
        .usage = "(FILE [--like IMAGE] | IMAGE --objects SPEC) [-o OUT [--to FORMAT]]",
        .details = "The columns are region,rule,parts,count,x,y,width,height. A set of many images "
                   "converts to one COCO file, or to a folder with a file for each image.",
        .example = "texelscope regions zones.json --like photo.png -o RoiSet.zip",
        .options = {joined({{"--like", "IMAGE",
                             "The image that the regions are for, or with -o a folder of them"},
                            optionNamed("--regions"),
                            optionNamed("--select")},
                           joined(optionsOf(OptionGroup::RegionRecipe),
                                  optionsOf(OptionGroup::RegionFile))),
                    {formatOption(),
                     {"--output", "OUT",
                      "Convert: .json is a project, .geojson is GeoJSON, .zip is ImageJ", "-o"},
                     offering({formats.begin(), formats.end()},
                              {"--to", "FORMAT", io::regionFormatChoices()}),
                     {"--keep-pixels", "",
                      "Trace a region where the format's fill rule would change a pixel"},
                     {"--class", "NAME", "Give every region this class, as for masks of instances"},
                     {"--separate", "", "Make each connected piece of a region an instance"}},
                    optionsOf(OptionGroup::Projection),
                    frameOptions()},
        .mostOperands = 1,
        .run = runRegions};
}

} // namespace txs::cli
