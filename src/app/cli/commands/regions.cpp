#include "cli/console.hpp"
#include "cli/protect.hpp"
#include "cli/shared_options.hpp"
#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "io/regions/set_conversion.hpp"

namespace txs::cli {
namespace {

/// The count and the box are of the region's pixels, within the image if its size is known.
void listRegions(const io::RegionSet& set, engine::TableFormat format) {
    engine::TableWriter table(format,
                              {"region", "rule", "parts", "count", "x", "y", "width", "height"});
    print(table.header());
    for (const Region& region : set.regions) {
        const auto [count, box] =
            extentOf(region, set.imageSize ? Rect::of(*set.imageSize) : pixelBounds(region));
        table.text(region.name).text(toString(region.rule));
        table.integer(region.parts.size()).integer(count);
        for (const int value : {box.x, box.y, box.width, box.height}) {
            box.empty() ? table.blank() : table.number(value);
        }
        if (table.bytes() > 65536) {
            print(table.take());
        }
    }
    print(table.take());
}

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
std::vector<io::SetImage> imagesLike(const Arguments& arguments, const io::SetConversion& request) {
    engine::InputList inputs;
    inputs.add(arguments.text("--like"));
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

int convertRegions(const Arguments& arguments, io::SetConversion request) {
    const bool likeFolder = isRegionsFolder(arguments.text("--like"));
    const io::RegionTarget target = likeFolder ? io::RegionTarget{} : likeTarget(arguments);
    request.options.forWriting = true;
    request.options.usesMarks = true;
    // With no input to match, each name in the file stands for itself.
    request.options.ignoreFolders = request.options.ignoreFolders || !arguments.has("--like");
    const auto source = io::openRegions(request.source, request.options);
    const bool coco = request.format == io::RegionFormat::Coco;
    const bool toFolder = isRegionsFolder(request.output);
    if (!likeFolder && (arguments.has("--like") || !source->isPerImage() ||
                        (source->images().size() == 1 && !toFolder && !coco))) {
        io::convertOne(request, *source, target);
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
        request.images = imagesLike(arguments, request);
    }
    io::convertSet(request, *source);
    return status;
}

int runRegions(const Arguments& arguments) {
    if (arguments.operands.empty()) {
        throw UsageError("no region file is given");
    }
    const std::string& source = arguments.operands.front();
    const std::optional<io::RegionFormat> conversion = conversionFormat(arguments);
    const engine::TableFormat format = tableFormat(arguments);
    const io::RegionOptions options = regionOptions(arguments);
    protectInputs(arguments);

    if (conversion) {
        return convertRegions(arguments,
                              {source, options, arguments.text("--output"), *conversion});
    }
    const io::RegionTarget target = likeTarget(arguments);
    listRegions(*io::openRegions(source, options)->regionsFor(target), format);
    return exitDone;
}

} // namespace

Command regionsCommand() {
    return {
        .name = "regions",
        .summary = "List the regions in a file, or convert it",
        .usage = "FILE [--like IMAGE] [--rescale] [-o OUT [--to FORMAT]]",
        .details = "The columns are region,rule,parts,count,x,y,width,height. A set of many images "
                   "converts to one COCO file, or to a folder with a file for each image.",
        .example = "texelscope regions zones.json --like photo.png -o RoiSet.zip",
        .options = {joined({{"--like", "IMAGE",
                             "The image that the regions are for, or with -o a folder of them"}},
                           ruleOptions()),
                    {formatOption(),
                     {"--output", "OUT",
                      "Convert: .json is a project, .geojson is GeoJSON, .zip is ImageJ", "-o"},
                     {"--to", "FORMAT", "project, labelme, coco, yolo, geojson or imagej"}},
                    readingOptions()},
        .mostOperands = 1,
        .run = runRegions};
}

} // namespace txs::cli
