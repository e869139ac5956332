#include "cli/input_options.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/device_options.hpp"
#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

/// Without the "./" and the last slash that a shell completes a folder's name with.
std::vector<std::string> globsOf(const Arguments& arguments, std::string_view option) {
    std::vector<std::string> globs = arguments.all(option);
    for (std::string& glob : globs) {
        glob.erase(glob.find_last_not_of('/') + 1).erase(0, glob.starts_with("./") ? 2 : 0);
    }
    return globs;
}

std::optional<io::FrameSlice> sliceOf(const Arguments& arguments) {
    if (!arguments.has("--frames")) {
        return std::nullopt;
    }
    constexpr std::string_view form =
        "A:B or A:B:STEP in frames, as Python slices, such as 10:20, 100: or ::5";
    constexpr std::uint64_t pastAnyStack = std::uint64_t{1} << 48;
    std::vector<std::optional<std::int64_t>> parts;
    for (const std::string& part : partsBetween(':', arguments.text("--frames"))) {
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

void refuseAllExcluded() {
    throw Error("--exclude drops every input; narrow it");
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
        refuseAllExcluded();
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

} // namespace txs::cli
