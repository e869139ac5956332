#include "cli/console.hpp"
#include "cli/figure_options.hpp"
#include "cli/input_options.hpp"
#include "cli/like_image.hpp"
#include "cli/output_options.hpp"
#include "cli/protect.hpp"
#include "cli/region_options.hpp"
#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "engine/batch/outputs.hpp"
#include "io/regions/set_conversion.hpp"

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

std::optional<io::RegionFormat> conversionFormat(const Arguments& arguments) {
    if (!arguments.has("--output")) {
        if (arguments.has("--to")) {
            throw UsageError("--to needs -o");
        }
        return std::nullopt;
    }
    arguments.forbidTogether("--output", "--format");
    if (arguments.has("--to")) {
        const auto format = io::parseRegionFormat(arguments.text("--to"));
        if (!format) {
            arguments.reject("--to", "project, labelme, coco, yolo, geojson or imagej");
        }
        return format;
    }
    const std::string path = arguments.text("--output");
    const auto format = io::regionFormatForPath(path);
    if (!format) {
        throw UsageError(path + ": the name gives no region format; end it in .json, .geojson or "
                                ".zip, or add --to");
    }
    return format;
}

bool isRegionsFolder(const std::string& path) {
    return path.ends_with('/') || io::fileStatus(path).kind == io::FileKind::Folder;
}

/// The images in and under a folder, with their sizes.
std::vector<io::SetImage> imagesLike(const Arguments& arguments, const std::string& folder,
                                     const io::SetConversion& request) {
    engine::InputList inputs;
    inputs.add(folder);
    const io::ReadOptions options = readOptions(arguments);
    std::vector<io::SetImage> images;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (!inputs.problem(index).empty()) {
            request.failed(std::string(inputs.problem(index)));
            continue;
        }
        try {
            const std::string path = inputs.path(index);
            images.push_back({inputs.relativePath(index),
                              {path, io::openImage(path, options)->info().format.size()}});
        } catch (const FileError& error) {
            request.failed(error.what());
        }
    }
    return images;
}

/// `like` is an image, a folder of them, or empty.
int convertRegions(const Arguments& arguments, const std::string& like, io::SetConversion request,
                   io::RegionSource& source) {
    const bool likeFolder = isRegionsFolder(like);
    const io::RegionTarget target = likeFolder ? io::RegionTarget{} : likeTarget(arguments);
    const bool coco = request.format == io::RegionFormat::Coco;
    const bool toFolder = isRegionsFolder(request.output);
    if (!likeFolder && (!like.empty() || !source.isPerImage() ||
                        (source.images().size() == 1 && !toFolder && !coco))) {
        io::convertOne(request, source, target);
        return exitDone;
    }
    if (!coco && !toFolder && io::regionFormatForPath(request.output)) {
        throw FileError(request.source,
                        "it holds the regions of many images, and that format holds one's; name "
                        "one with --like, or give -o a folder and --to its format");
    }
    int status = exitDone;
    request.failed = [&](const std::string& message) {
        report(message);
        status = exitFailed;
    };
    if (likeFolder) {
        request.images = imagesLike(arguments, like, request);
    }
    io::convertSet(request, source);
    return status;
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

/// Gives each image the outlines of what a source finds in its frames.
class FoundInImages final : public io::RegionSource {
public:
    FoundInImages(io::RegionSource& source, const Arguments& arguments)
        : source_(source), arguments_(arguments) {}

    std::shared_ptr<const io::RegionSet> regionsFor(const io::RegionTarget& target) override {
        return std::make_shared<io::RegionSet>(
            LikeImage(target.imagePath, arguments_).outlines(source_));
    }
    [[nodiscard]] bool isPerImage() const override { return true; }

private:
    io::RegionSource& source_;
    const Arguments& arguments_;
};

/// Lists the regions, or converts them if `request` has an output.
int listOrConvert(const Arguments& arguments, const io::SetConversion& request,
                  io::RegionSource& source) {
    const auto selected = [&](const io::RegionSet& set) {
        return request.narrow ? request.narrow(set) : set;
    };
    const bool converting = !request.output.empty();
    const std::string frames = framesWanted(arguments, source);
    if (frames.empty() && converting) {
        return convertRegions(arguments, arguments.text("--like"), request, source);
    }
    if (frames.empty()) {
        const io::RegionSet set = selected(*source.regionsFor(likeTarget(arguments)));
        RegionList(tableFormat(arguments), false).add(set);
        return exitDone;
    }
    if (isRegionsFolder(frames)) {
        if (!converting) {
            throw UsageError(
                frames + ": a folder's regions are converted, not listed; add -o, or use measure");
        }
        FoundInImages found(source, arguments);
        return convertRegions(arguments, frames, request, found);
    }
    LikeImage image(frames, arguments);
    if (converting) {
        for (const std::string& loss :
             io::writeRegions(request.output, request.format, selected(image.outlines(source)))) {
            report(loss);
        }
        return exitDone;
    }
    RegionList list(tableFormat(arguments), image.info().frames > 1);
    image.forEachFrame(source, [&](std::size_t frame, const io::RegionSet& own) {
        list.add(selected(own), frame);
    });
    return exitDone;
}

int runRegions(const Arguments& arguments) {
    const bool objects = hasRegionSource(arguments);
    if (objects && arguments.operands.empty() != arguments.has("--like")) {
        throw UsageError(
            "--objects needs one image or folder; name it once, with or without --like");
    }
    if (!objects && arguments.operands.empty()) {
        throw UsageError("no region file is given");
    }
    const std::optional<io::RegionFormat> conversion = conversionFormat(arguments);
    tableFormat(arguments);
    const std::string output = arguments.text("--output");
    io::RegionOptions options = regionOptions(arguments);
    if (conversion) {
        options.forWriting = true;
        options.usesMarks = true;
        // With no input to match, each name in the file stands for itself.
        options.ignoreFolders = options.ignoreFolders || !arguments.has("--like");
    }
    readOptions(arguments);
    projectionOf(arguments);
    protectInputs(arguments);
    if (conversion && (conversion != io::RegionFormat::ImageJ || io::hasImageExtension(output))) {
        engine::refuseTextOverImage(output);
    }

    const std::shared_ptr<io::RegionSource> source =
        objects ? regionSource(arguments) : io::openRegions(arguments.operands.front(), options);
    io::SetConversion request{objects ? "--objects" : arguments.operands.front(), options, output,
                              conversion.value_or(io::RegionFormat::Project)};
    const auto selection = regionSelection(arguments, source.get());
    if (selection) {
        request.narrow = [&](const io::RegionSet& set) {
            return *selection->of(std::make_shared<const io::RegionSet>(set));
        };
    }
    const int status = listOrConvert(arguments, request, *source);
    reportUnseen(selection.get());
    return status;
}

} // namespace

Command regionsCommand() {
    return {.name = "regions",
            .summary = "List the regions in a file, or convert it",
            .usage = "(FILE [--like IMAGE] | IMAGE --objects SPEC) [-o OUT [--to FORMAT]]",
            .details =
                "The columns are region,rule,parts,count,x,y,width,height. A set of many images "
                "converts to one COCO file, or to a folder with a file for each image.",
            .example = "texelscope regions zones.json --like photo.png -o RoiSet.zip",
            .options = {joined({{"--like", "IMAGE",
                                 "The image that the regions are for, or with -o a folder of them"},
                                objectsOption(),
                                selectOption()},
                               ruleOptions()),
                        {formatOption(),
                         {"--output", "OUT",
                          "Convert: .json is a project, .geojson is GeoJSON, .zip is ImageJ", "-o"},
                         offering({"project", "labelme", "coco", "yolo", "geojson", "imagej"},
                                  {"--to", "FORMAT",
                                   "project, labelme, coco, yolo, geojson or imagej"})},
                        projectionOptions(),
                        frameOptions()},
            .mostOperands = 1,
            .run = runRegions};
}

} // namespace txs::cli
