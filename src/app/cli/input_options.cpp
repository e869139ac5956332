#include "cli/input_options.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "cli/job_options.hpp"
#include "core/error.hpp"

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

} // namespace

Options frameOptions() {
    return joined(optionsOf(OptionGroup::Frames), optionsOf(OptionGroup::Reading));
}

Options inputOptions() {
    return joined(
        {{"--list", "FILE", "Read paths, one a line; - is standard input", "", true},
         {"--include", "GLOB", "Take only these files, of any kind, such as '*.tar'", "", true},
         {"--exclude", "GLOB", "Drop these files, and the files in such folders", "", true},
         {"--shard", "I/N", "Take inputs I, I+N, I+2N..., counting from 0"}},
        frameOptions());
}

Option sizeOption() {
    return {"--size", "WxH", "In place of an INPUT, for a shader that reads none"};
}

engine::InputList blankInput(Size size, const io::ReadOptions& read) {
    constexpr std::int64_t mostFrames = 1'000'000;
    if (static_cast<std::uint64_t>(size.area()) > read.maxPixels) {
        throw UsageError(fmt::format(
            "--size is past the limit of {} pixels; --max-pixels raises it", read.maxPixels));
    }
    const std::int64_t frames = read.frames ? read.frames->stop.value_or(0) : 1;
    if (frames < 1 || frames > mostFrames) {
        throw UsageError("with --size, --frames needs an end of up to a million, as in 0:60");
    }
    engine::InputList inputs;
    inputs.addBlank(size, static_cast<std::size_t>(frames));
    return inputs;
}

void refuseAllExcluded() {
    throw Error("--include and --exclude leave no input; change them");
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
