#include "cli/console.hpp"
#include "cli/protect.hpp"
#include "cli/shared_options.hpp"
#include "core/error.hpp"
#include "core/rasterize.hpp"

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

int runRegions(const Arguments& arguments) {
    if (arguments.operands.empty()) {
        throw UsageError("no region file is given");
    }
    const std::string& source = arguments.operands.front();
    const std::optional<io::RegionFormat> conversion = conversionFormat(arguments);
    const engine::TableFormat format = tableFormat(arguments);
    const io::RegionOptions options = regionOptions(arguments);
    const io::RegionTarget target = likeTarget(arguments);
    protectInputs(arguments);

    const auto set = io::openRegions(source, options)->regionsFor(target);
    if (!conversion) {
        listRegions(*set, format);
        return exitDone;
    }
    const std::string output = arguments.text("--output");
    for (const std::string& loss : io::writeRegions(output, *conversion, *set)) {
        report(loss);
    }
    return exitDone;
}

} // namespace

Command regionsCommand() {
    return {.name = "regions",
            .summary = "List the regions in a file, or convert it",
            .usage = "FILE [--like IMAGE] [--rescale] [-o OUT]",
            .details = "The columns are region,rule,parts,count,x,y,width,height.",
            .example = "texelscope regions zones.json --like photo.png -o RoiSet.zip",
            .options = {joined({{"--like", "IMAGE", "The image that the regions are for"}},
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
