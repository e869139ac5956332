#include "cli/output_options.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "core/error.hpp"
#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "io/paths.hpp"
#include "io/video/video_writer.hpp"

namespace txs::cli {

Option formatOption() {
    return offering({"csv", "jsonl"}, {"--format", "FORMAT", "csv (default) or jsonl"});
}

engine::TableFormat tableFormat(const Arguments& arguments, std::string_view fileOption) {
    const std::size_t byName = io::extensionOf(arguments.text(fileOption)) == ".jsonl" ? 1 : 0;
    return arguments.choice("--format", {"csv", "jsonl"}).value_or(byName) == 0
               ? engine::TableFormat::Csv
               : engine::TableFormat::JsonLines;
}

Options columnOptions() {
    return {optionNamed("--columns"),
            {"--wide", "", "One row a frame, with a column for each region, channel and figure"}};
}

Options tableOptions() {
    return {{"--output", "FILE", "Write the table here, not to standard output", "-o"},
            formatOption(),
            {"--resume", "", "Carry on an interrupted run; needs -o"}};
}

engine::TableSpec tableSpec(const Arguments& arguments, Detail detail,
                            const engine::JobOptions& base) {
    if (arguments.has("--resume") &&
        (!arguments.has("--output") || arguments.text("--output") == "-")) {
        throw UsageError("--resume needs the table in a file; add -o FILE");
    }
    engine::TableSpec table = engine::tableOf(jobOptions(arguments, base));
    table.detail = detail;
    table.format = tableFormat(arguments);
    table.shape = arguments.has("--wide") ? engine::TableShape::Wide : engine::TableShape::Long;
    if (arguments.has("--shard") && (table.trace.baseline || table.interval)) {
        report("each shard counts its own single images from 0, for --baseline and --interval; "
               "shard only stacks");
    }
    return table;
}

Option extensionOption() {
    return offering({"png", "jpg", "tif", "npy", "exr", "bmp", "webp", "mkv", "mp4"},
                    {"--ext", "EXT", "The format of the images in a folder, such as png or tif"});
}

Options imageOptions() {
    return {{"--output", "OUT", "The image to write; with several inputs, a folder", "-o"},
            extensionOption(),
            {"--resume", "", "Carry on an interrupted run, keeping the images that are whole"}};
}

std::string extensionOf(const Arguments& arguments) {
    if (!arguments.has("--ext")) {
        return {};
    }
    const std::string given = arguments.text("--ext");
    std::string extension = fmt::format("{}{}", given.starts_with('.') ? "" : ".", given);
    const std::string sample = fmt::format("name{}", extension);
    if (given.find('/') != std::string::npos ||
        !(io::hasImageExtension(sample) || io::isRawMaskPath(sample) || io::writesVideo(sample))) {
        arguments.reject("--ext", "an image extension, such as png, tif, npy or mkv");
    }
    return extension;
}

} // namespace txs::cli
