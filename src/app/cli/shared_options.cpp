#include "cli/shared_options.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/figure_options.hpp"
#include "cli/like_image.hpp"
#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "engine/frame_regions.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"
#include "io/video/video_writer.hpp"

namespace txs::cli {
namespace {

/// What the user gave that only GL can do, or empty.
std::string_view glOnlyChoice(const Arguments& arguments, const FilterChain& chain) {
    for (const std::string_view option : {"--method", "--stage"}) {
        if (arguments.has(option)) {
            return option;
        }
    }
    return engine::hasShader(chain) ? "the shader filter" : "";
}

/// Without the "./" and the last slash that a shell completes a folder's name with.
std::vector<std::string> globsOf(const Arguments& arguments, std::string_view option) {
    std::vector<std::string> globs = arguments.all(option);
    for (std::string& glob : globs) {
        glob.erase(glob.find_last_not_of('/') + 1).erase(0, glob.starts_with("./") ? 2 : 0);
    }
    return globs;
}

/// 0 for every core.
int threadsOf(const Arguments& arguments) {
    return std::min(arguments.integer("--threads", 0, 1, 1 << 20),
                    ThreadPool::availableCores() * 16);
}

std::optional<io::FrameSlice> sliceOf(const Arguments& arguments) {
    if (!arguments.has("--frames")) {
        return std::nullopt;
    }
    constexpr std::string_view form =
        "A:B or A:B:STEP in frames, as Python slices, such as 10:20, 100: or ::5";
    constexpr std::uint64_t pastAnyStack = std::uint64_t{1} << 48;
    std::vector<std::optional<std::int64_t>> parts;
    std::istringstream text(arguments.text("--frames") + ':');
    for (std::string part; std::getline(text, part, ':');) {
        const bool negative = part.starts_with('-');
        const std::optional<std::uint64_t> size = parseWhole(part.substr(negative ? 1 : 0));
        if (!size && !part.empty()) {
            arguments.reject("--frames", form);
        }
        const auto value = static_cast<std::int64_t>(std::min(size.value_or(0), pastAnyStack));
        parts.push_back(size ? std::optional(negative ? -value : value) : std::nullopt);
    }
    const std::int64_t step = parts.size() == 3 ? parts[2].value_or(1) : 1;
    if (parts.size() < 2 || parts.size() > 3 || step == 0) {
        arguments.reject("--frames", form);
    }
    return io::FrameSlice{parts[0], parts[1], step};
}

} // namespace

Options joined(Options first, const Options& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Options readingOptions() {
    return {
        {"--no-orient", "", "Ignore the EXIF orientation"},
        {"--axes", "LETTERS", "The axes of a .npy array, such as NHW or CHW"},
        {"--nodata", "V", "Leave out samples of this value; none counts those marked as missing"},
        {"--pixel-size", "SIZE", "Such as 0.65um or 0.5x0.25um, in place of the file's own"},
        {"--max-pixels", "N", "Refuse larger frames (default 1073741824)"}};
}

io::ReadOptions readOptions(const Arguments& arguments) {
    io::ReadOptions options{.orient = !arguments.has("--no-orient"),
                            .axes = arguments.text("--axes"),
                            .maxPixels = arguments.whole("--max-pixels", limits::defaultMaxPixels,
                                                         1, std::uint64_t{1} << 40),
                            .warn = reportNotice};
    options.threads = threadsOf(arguments);
    options.frames = sliceOf(arguments);
    options.difference = arguments.has("--difference");
    if (!options.axes.empty()) {
        io::checkAxes(options.axes);
    }
    if (arguments.has("--nodata")) {
        const std::string value = io::lowerCase(arguments.text("--nodata"));
        options.nodata = {.fromFile = value != "none", .value = parseNumber(value)};
        if (options.nodata.fromFile && !options.nodata.value) {
            arguments.reject("--nodata", "a number, or none");
        }
    }
    if (arguments.has("--pixel-size")) {
        options.pixelSize = parsePixelSize(arguments.text("--pixel-size"));
    }
    return options;
}

Options frameOptions() {
    return joined(
        {{"--frames", "A:B[:STEP]",
          "Slice each stack or video as Python does, such as 100: or ::5"},
         {"--difference", "", "Take each frame's absolute difference from the one before it"}},
        readingOptions());
}

Options inputOptions() {
    return joined(
        {{"--list", "FILE", "Read paths, one a line; - is standard input", "", true},
         {"--include", "GLOB", "Also take these files of a folder, such as '*.tar'", "", true},
         {"--exclude", "GLOB", "Drop these files, and the files in such folders", "", true},
         {"--shard", "I/N", "Take inputs I, I+N, I+2N..., counting from 0"}},
        frameOptions());
}

engine::InputList listInputs(const std::vector<std::string>& paths, const Arguments& arguments,
                             engine::InputList::Archives archives) {
    if (paths.empty() && !arguments.has("--list")) {
        throw UsageError("no input is given; name a file or a folder, or use --list");
    }
    const std::vector<std::string> lists = arguments.all("--list");
    const auto piped = std::count(paths.begin(), paths.end(), "-");
    if (piped + std::count(lists.begin(), lists.end(), "-") > 1) {
        throw UsageError("standard input can be read only once; give - once");
    }
    if (piped > 0 && arguments.has("--resume")) {
        throw UsageError("--resume cannot tell whether standard input has changed; name a file");
    }
    engine::InputList inputs({globsOf(arguments, "--include"), globsOf(arguments, "--exclude")},
                             archives);
    for (const std::string& path : paths) {
        inputs.add(path);
    }
    for (const std::string& list : lists) {
        inputs.addListed(list);
    }
    if (inputs.empty()) {
        throw Error("--exclude drops every input; narrow it");
    }
    if (arguments.has("--include") && !inputs.anyIncluded() && !inputs.hasArchives()) {
        report(
            "--include adds no file here, and every image is still an input; --exclude drops some");
    }
    return inputs;
}

engine::Shard shardOf(const Arguments& arguments) {
    if (!arguments.has("--shard")) {
        return {};
    }
    const std::string text = arguments.text("--shard");
    const std::size_t slash = text.find('/');
    const std::optional<std::uint64_t> index = parseWhole(text.substr(0, slash));
    const std::uint64_t count = parseWhole(text.substr(slash + 1)).value_or(0);
    if (!index || *index >= count || count > std::uint64_t{1} << 32) {
        arguments.reject("--shard", "I/N with I from 0 to N-1, such as 0/4");
    }
    return {*index, count};
}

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
    std::istringstream list(arguments.text("--region-columns"));
    for (std::string title; std::getline(list, title, ',');) {
        columns.push_back(title);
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

io::RegionTarget likeTarget(const Arguments& arguments) {
    readOptions(arguments);
    return arguments.has("--like") ? LikeImage(arguments.text("--like"), arguments).target()
                                   : io::RegionTarget{};
}

Option stageOption() {
    return offering({"fragment", "compute"},
                    {"--stage", "STAGE", "Filter on GL, in fragment or compute passes"});
}

Options chainOptions() {
    std::vector<std::string> names;
    for (const filters::Definition& filter : filters::catalogue()) {
        names.push_back(filter.name);
    }
    return {{"--filter", "SPEC",
             "NAME[:key=value,...], repeated for a chain; 'texelscope filters' lists them", "-f",
             true, names},
            stageOption()};
}

std::optional<Stage> stageOf(const Arguments& arguments) {
    const std::optional<Stage> stage = parseStage(arguments.text("--stage"));
    if (arguments.has("--stage") && !stage) {
        arguments.reject("--stage", "fragment or compute");
    }
    return stage;
}

Recipe recipeOf(const Arguments& arguments) {
    Recipe recipe;
    recipe.stage = stageOf(arguments).value_or(recipe.stage);
    for (const std::string& text : arguments.all("--filter")) {
        recipe.chain.push_back(filters::parse(text));
    }
    return recipe;
}

Option formatOption() {
    return offering({"csv", "jsonl"}, {"--format", "FORMAT", "csv (default) or jsonl"});
}

engine::TableFormat tableFormat(const Arguments& arguments) {
    const std::size_t byName = io::extensionOf(arguments.text("--output")) == ".jsonl" ? 1 : 0;
    return arguments.choice("--format", {"csv", "jsonl"}).value_or(byName) == 0
               ? engine::TableFormat::Csv
               : engine::TableFormat::JsonLines;
}

Option ddofOption() {
    return {"--ddof", "N", "stddev divides by count - N (default 0)"};
}

Options tableOptions() {
    return {{"--output", "FILE", "Write the table here, not to standard output", "-o"},
            formatOption(),
            {"--resume", "", "Carry on an interrupted run; needs -o"}};
}

engine::TableSpec tableSpec(const Arguments& arguments, Detail detail) {
    if (arguments.has("--resume") &&
        (!arguments.has("--output") || arguments.text("--output") == "-")) {
        throw UsageError("--resume needs the table in a file; add -o FILE");
    }
    engine::TableSpec table{.detail = detail,
                            .format = tableFormat(arguments),
                            .ddof = arguments.integer("--ddof", 0, 0, 1'000'000)};
    readFigureOptions(arguments, table);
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

Options deviceOptions() {
    std::vector<std::string> names{"auto"};
    for (const device::Kind& kind : engine::deviceKinds()) {
        names.push_back(kind.name);
    }
    return {offering(names, {"--device", "DEVICE", "auto (default), " + engine::listDeviceNames()}),
            {"--threads", "N", "Use at most N CPU threads (default: every core)"},
            {"--texture-limit", "N", "On GL, tile frames that are wider or taller than N"}};
}

engine::DeviceRequest deviceRequest(const Arguments& arguments, const FilterChain& chain) {
    engine::DeviceRequest request{
        .options = {.threads = threadsOf(arguments),
                    .textureLimit = arguments.integer("--texture-limit", 0, 16, 1 << 20)}};
    if (const std::string name = arguments.text("--device"); !name.empty() && name != "auto") {
        const std::size_t colon = name.find(':');
        request.kind = engine::findDeviceKind(name.substr(0, colon));
        const auto number = parseWhole(name.substr(colon + 1));
        if (request.kind == nullptr || (colon != std::string::npos &&
                                        !(request.kind->numbered && number && *number < 1 << 20))) {
            arguments.reject("--device", "auto, " + engine::listDeviceNames());
        }
        request.number = number ? std::optional(static_cast<int>(*number)) : std::nullopt;
    }

    if (const std::string_view choice = glOnlyChoice(arguments, chain); !choice.empty()) {
        constexpr device::Abilities needed{.shaders = true, .sumMethods = true};
        if (request.kind == nullptr) {
            request.kind = &engine::firstKindThatCan(needed);
            request.reason = fmt::format("auto: {} selects GL", choice);
        } else if (!request.kind->can.covers(needed)) {
            throw UsageError(
                fmt::format("{} needs GL; drop it or --device {}", choice, request.kind->name));
        }
    }
    return request;
}

} // namespace txs::cli
