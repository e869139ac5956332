#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "core/parse_number.hpp"
#include "engine/job/option_fields.hpp"
#include "filters/step_text.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

using namespace fields;

constexpr std::array ruleNames{"opencv", "center", "coco"};
constexpr std::array layoutNames{"polygon", "xywh", "xyxy", "cxcywh"};
constexpr std::array stageNames{"fragment", "compute"};
constexpr std::array projectionNames{"mean", "max", "min", "stddev", "sum"};
constexpr std::array alongNames{"z", "t", "inputs"};

void readSlice(Given given, Flag flag, JobOptions& into) {
    constexpr std::string_view form =
        "A:B or A:B:STEP in frames, as Python slices, such as 10:20, 100: or ::5";
    constexpr std::uint64_t pastAnyStack = std::uint64_t{1} << 48;
    std::vector<std::optional<std::int64_t>> parts;
    for (const std::string& part : partsBetween(':', given.text(flag))) {
        const bool negative = part.starts_with('-');
        const std::optional<std::uint64_t> size = parseWhole(part.substr(negative ? 1 : 0));
        if (!size && !part.empty()) {
            given.reject(flag, form);
        }
        const auto value = static_cast<std::int64_t>(std::min(size.value_or(0), pastAnyStack));
        parts.push_back(size ? std::optional(negative ? -value : value) : std::nullopt);
    }
    const std::int64_t step = parts.size() == 3 ? parts[2].value_or(1) : 1;
    if (parts.size() < 2 || parts.size() > 3 || step == 0) {
        given.reject(flag, form);
    }
    into.read.frames = io::FrameSlice{parts[0], parts[1], step};
}

Spelling writeSlice(const JobOptions& from) {
    const std::optional<io::FrameSlice>& slice = from.read.frames;
    if (!slice) {
        return {};
    }
    const bool fromFirst = !slice->start || (slice->start == 0 && slice->step > 0);
    return {fmt::format("{}:{}:{}", fromFirst ? "" : std::to_string(*slice->start),
                        slice->stop ? std::to_string(*slice->stop) : "", slice->step)};
}

void readAxes(Given given, Flag flag, JobOptions& into) {
    into.read.axes = given.text(flag);
    io::checkAxes(into.read.axes);
}

Spelling writeAxes(const JobOptions& from) {
    return spelledIf(!from.read.axes.empty(), io::upperCase(from.read.axes));
}

void readChannelFiles(Given given, Flag flag, JobOptions& into) {
    std::set<std::string> distinct;
    into.read.channelFiles.clear();
    for (const std::string& word : partsBetween(',', given.text(flag))) {
        distinct.insert(io::lowerCase(into.read.channelFiles.emplace_back(io::trimmed(word))));
    }
    if (distinct.size() < std::max<std::size_t>(into.read.channelFiles.size(), 2) ||
        distinct.contains("")) {
        given.reject(flag, "two or more different words, such as DAPI,GFP");
    }
}

void readNodata(Given given, Flag flag, JobOptions& into) {
    const std::string value = io::lowerCase(given.text(flag));
    into.read.nodata = {.fromFile = value != "none", .value = parseNumber(value)};
    if (into.read.nodata.fromFile && !into.read.nodata.value) {
        given.reject(flag, "a number, or none");
    }
}

Spelling writeNodata(const JobOptions& from) {
    const io::Nodata& nodata = from.read.nodata;
    // Adding 0 makes -0 the 0 that it equals.
    return nodata.value ? Spelling{formatNumber(*nodata.value + 0.0)}
                        : spelledIf(!nodata.fromFile, "none");
}

std::vector<OptionField> readingFields() {
    return {
        {.flag = "--frames",
         .value = "A:B[:STEP]",
         .help = "Slice each stack or video as Python does, such as 100: or ::5",
         .group = Group::Frames,
         .effect = Effect::Rows,
         .stored = true,
         .label = "Frames to use",
         .read = readSlice,
         .write = writeSlice},
        withSwitch({.flag = "--difference",
                    .help = "Take each frame's absolute difference from the one before it",
                    .group = Group::Frames,
                    .stored = true,
                    .label = "Differences of frames"},
                   IN_OPTIONS(read.difference)),
        {.flag = "--no-orient",
         .help = "Ignore the EXIF orientation, and a video's rotation",
         .group = Group::Reading,
         .stored = true,
         .label = "Ignore the orientation",
         .read = [](Given, Flag, JobOptions& into) { into.read.orient = false; },
         .write = [](const JobOptions& from) { return spelledIf(!from.read.orient); }},
        {.flag = "--axes",
         .value = "LETTERS",
         .help = "The axes of a .npy array, such as NHW or CHW",
         .group = Group::Reading,
         .choices = {"HWC", "CHW", "NHW", "NHWC", "NCHW"},
         .stored = true,
         .label = "Axes",
         .read = readAxes,
         .write = writeAxes},
        withWhole<0, 31>({.flag = "--level",
                          .value = "N",
                          .help = "Read that level of a pyramid; 0 (default) is full resolution",
                          .group = Group::Reading,
                          .stored = true,
                          .label = "Pyramid level"},
                         IN_OPTIONS(read.level)),
        {.flag = "--channel-files",
         .value = "A,B,...",
         .help = "Make one image of the files whose paths differ only in these words",
         .group = Group::Reading,
         .stored = true,
         .label = "Channels' files",
         .read = readChannelFiles,
         .write =
             [](const JobOptions& from) {
                 const Spelling& words = from.read.channelFiles;
                 return spelledIf(!words.empty(), fmt::format("{}", fmt::join(words, ",")));
             }},
        {.flag = "--nodata",
         .value = "V",
         .help = "Leave out samples of this value; none counts those marked as missing",
         .group = Group::Reading,
         .choices = {"none"},
         .stored = true,
         .label = "No-data value",
         .read = readNodata,
         .write = writeNodata},
        {.flag = "--pixel-size",
         .value = "SIZE",
         .help = "The size of a pixel, such as 0.65um or 0.5x0.25um, in place of the file's",
         .group = Group::Reading,
         .effect = Effect::Rows,
         .label = "Pixel size",
         .read = [](Given given, Flag flag,
                    JobOptions& into) { into.read.pixelSize = parsePixelSize(given.text(flag)); },
         .write =
             [](const JobOptions& from) {
                 return from.read.pixelSize ? Spelling{toString(*from.read.pixelSize)} : Spelling{};
             }},
        // No project may raise a limit.
        withWhole<1, std::uint64_t{1} << 40>(
            {.flag = "--max-pixels",
             .value = "N",
             .help = "The most pixels to hold in one piece (default 1073741824)",
             .group = Group::Reading,
             .effect = Effect::Rows,
             .label = "Most pixels"},
            IN_OPTIONS(read.maxPixels))};
}

std::vector<OptionField> regionFields() {
    return {
        withText({.flag = "--regions",
                  .value = "FILE",
                  .help = "A region file, a project, or a folder of region files",
                  .group = Group::RegionSource,
                  .effect = Effect::None},
                 IN_OPTIONS(regionFile)),
        withText({.flag = "--mask",
                  .value = "FILE",
                  .help = "A mask image or .dat file; non-zero is inside",
                  .group = Group::RegionSource,
                  .effect = Effect::None,
                  .label = "Import a mask"},
                 IN_OPTIONS(maskFile)),
        withSwitch({.flag = "--positions",
                    .help = "Keep each ImageJ ROI to its own plane of a stack",
                    .group = Group::RegionSource,
                    .stored = true,
                    .label = "Keep regions to their planes"},
                   IN_OPTIONS(regions.positions)),
        {.flag = "--select",
         .value = "NAME",
         .help = "Keep only the regions of this name; may be repeated",
         .group = Group::RegionSource,
         .repeats = true,
         .read = [](Given given, Flag flag, JobOptions& into) { into.select = given.all(flag); },
         .write =
             [](const JobOptions& from) {
                 const std::set<std::string> names(from.select.begin(), from.select.end());
                 return Spelling(names.begin(), names.end());
             }},
        withChoice<ruleNames>(
            {.flag = "--rule",
             .value = "RULE",
             .help = "opencv, center or coco, in place of the file's own fill rule",
             .group = Group::RegionFile,
             .stored = true,
             .label = "Fill rule"},
            IN_OPTIONS(regions.rule)),
        withSwitch({.flag = "--rescale",
                    .help = "Scale regions that were saved for another image size",
                    .group = Group::RegionFile,
                    .stored = true,
                    .label = "Rescale to fit"},
                   IN_OPTIONS(regions.rescale)),
        withSwitch({.flag = "--fractions",
                    .help = "Vertices are fractions of the image's width and height",
                    .group = Group::RegionFile,
                    .stored = true,
                    .label = "Vertices are fractions"},
                   IN_OPTIONS(regions.fractions)),
        withChoice<layoutNames>(
            {.flag = "--shapes",
             .value = "KIND",
             .help = "What bare numbers are: polygon, or boxes as xywh, xyxy or cxcywh",
             .group = Group::RegionFile,
             .stored = true,
             .label = "Shapes"},
            IN_OPTIONS(regions.numbers)),
        {.flag = "--region-columns",
         .value = "LIST",
         .help = "A region table's columns, such as name,x,y; - skips one",
         .group = Group::RegionFile,
         .stored = true,
         .label = "Table columns",
         .read =
             [](Given given, Flag flag, JobOptions& into) {
                 into.regions.columns = partsBetween(',', given.text(flag));
             },
         .write =
             [](const JobOptions& from) {
                 const Spelling& titles = from.regions.columns;
                 return spelledIf(!titles.empty(), fmt::format("{}", fmt::join(titles, ",")));
             }},
        withSwitch({.flag = "--ignore-folders",
                    .help = "Match an input to regions that name another folder",
                    .group = Group::RegionFile,
                    .stored = true,
                    .label = "Ignore folders"},
                   IN_OPTIONS(regions.ignoreFolders))};
}

void readDevice(Given given, Flag flag, JobOptions& into) {
    const std::string name = given.text(flag);
    const std::size_t colon = name.find(':');
    const device::Kind* kind = findDeviceKind(name.substr(0, colon));
    const std::optional<std::uint64_t> number = parseWhole(name.substr(colon + 1));
    if (name != "auto" && (kind == nullptr || (colon != std::string::npos &&
                                               !(kind->numbered && number && *number < 1 << 20)))) {
        given.reject(flag, "auto, " + listDeviceNames());
    }
    into.device.kind = kind;
    into.device.number = number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

Spelling writeDevice(const JobOptions& from) {
    const DeviceRequest& device = from.device;
    return device.kind == nullptr
               ? Spelling{}
               : Spelling{device.kind->name +
                          (device.number ? fmt::format(":{}", *device.number) : "")};
}

void readThreads(Given given, Flag flag, JobOptions& into) {
    into.read.threads = into.regions.threads = into.device.options.threads =
        std::min(given.integer(flag, 0, 1, 1 << 20), ThreadPool::availableCores() * 16);
}

std::vector<OptionField> workFields() {
    Spelling deviceNames = namesAmong(deviceKinds());
    deviceNames.insert(deviceNames.begin(), "auto");
    return {
        withChain(
            {.flag = "--filter",
             .help = "NAME[:key=value,...], repeated for a chain; 'texelscope filters' lists them",
             .group = Group::Chain},
            IN_OPTIONS(recipe.chain)),
        withChoice<stageNames>({.flag = "--stage",
                                .value = "STAGE",
                                .help = "Filter on GL, in fragment or compute passes",
                                .group = Group::Chain,
                                .effect = Effect::Rows},
                               IN_OPTIONS(stage)),
        withChoice<projectionNames>(
            {.flag = "--projection",
             .value = "KIND",
             .help = "Work on each stack's mean, max, min, stddev or sum picture",
             .group = Group::Projection,
             .stored = true},
            IN_OPTIONS(projection)),
        withChoice<alongNames>(
            {.flag = "--along",
             .value = "AXIS",
             .help =
                 "Project along z or t, and keep the other axis; inputs makes one picture of all",
             .group = Group::Projection,
             .stored = true},
            IN_OPTIONS(along)),
        {.flag = "--device",
         .value = "DEVICE",
         .help = "auto (default), " + listDeviceNames(),
         .group = Group::Device,
         .effect = Effect::None,
         .choices = deviceNames,
         .label = "Device",
         .read = readDevice,
         .write = writeDevice},
        {.flag = "--threads",
         .value = "N",
         .help = "Use at most N CPU threads (default: every core)",
         .group = Group::Device,
         .effect = Effect::None,
         .read = readThreads,
         .write =
             [](const JobOptions& from) {
                 return spelledIf(from.read.threads > 0, std::to_string(from.read.threads));
             }},
        withWhole<16, 1 << 20>({.flag = "--texture-limit",
                                .value = "N",
                                .help = "On GL, tile frames that are wider or taller than N",
                                .group = Group::Device,
                                .effect = Effect::None},
                               IN_OPTIONS(device.options.textureLimit))};
}

Spelling writeColumns(const JobOptions& from) {
    std::string names;
    for (const measures::Column& column : from.table.columns.each()) {
        names += (names.empty() ? "" : ",") + column.name;
    }
    return spelledIf(!names.empty(), names);
}

void readBaseline(Given given, Flag flag, JobOptions& into) {
    const std::vector<std::string> ends = partsBetween(':', given.text(flag));
    const BaselineFrames all;
    const auto first = ends.front().empty() ? all.first : parseWhole(ends.front());
    const auto end = ends.back().empty() ? all.end : parseWhole(ends.back());
    if (ends.size() != 2 || !first || !end || *first >= *end) {
        given.reject(flag, "A:B, for the frames from A to before B, such as 0:10");
    }
    into.table.trace.baseline = {*first, *end};
}

Spelling writeBaseline(const JobOptions& from) {
    const std::optional<BaselineFrames>& frames = from.table.trace.baseline;
    return !frames ? Spelling{}
                   : Spelling{fmt::format(
                         "{}:{}", frames->first,
                         frames->end == BaselineFrames().end ? "" : std::to_string(frames->end))};
}

void readInterval(Given given, Flag flag, JobOptions& into) {
    const std::optional<double> seconds = parseNumber(given.text(flag));
    if (!seconds || !std::isfinite(*seconds) || *seconds <= 0) {
        given.reject(flag, "a number of seconds, such as 0.05");
    }
    into.table.interval = seconds;
}

std::vector<OptionField> tableFields() {
    Spelling columnNames;
    for (const measures::Definition& column : measures::catalogue()) {
        columnNames.emplace_back(column.usableName());
    }
    return {
        {.flag = "--columns",
         .value = "A,B,...",
         .help = "The figures, in place of the usual ones: " + measures::listNames(),
         .group = Group::Columns,
         .effect = Effect::Rows,
         .choices = columnNames,
         .stored = true,
         .label = "Columns",
         .read =
             [](Given given, Flag flag, JobOptions& into) {
                 into.table.columns = measures::Columns::parse(given.text(flag));
             },
         .write = writeColumns},
        withWhole<0, 1'000'000>({.flag = "--ddof",
                                 .value = "N",
                                 .help = "stddev divides by count - N (default 0)",
                                 .group = Group::Columns,
                                 .effect = Effect::Rows},
                                IN_OPTIONS(table.ddof)),
        withText({.flag = "--background",
                  .value = "REGION",
                  .help = "Add the column net: each mean less this region's",
                  .group = Group::Traces,
                  .effect = Effect::Rows,
                  .stored = true,
                  .label = "Background"},
                 IN_OPTIONS(table.trace.background)),
        {.flag = "--baseline",
         .value = "A:B",
         .help =
             "Add the column dff: (F - F0) / F0, where F0 is the mean of F over frames A to B - 1",
         .group = Group::Traces,
         .effect = Effect::Rows,
         .stored = true,
         .label = "Baseline",
         .read = readBaseline,
         .write = writeBaseline},
        {.flag = "--interval",
         .value = "SECONDS",
         .help = "The time from one frame to the next, in place of the file's",
         .group = Group::Traces,
         .effect = Effect::Rows,
         .stored = true,
         .label = "Interval",
         .read = readInterval,
         .write = [](const JobOptions& from) {
             return from.table.interval ? Spelling{formatNumber(*from.table.interval)} : Spelling{};
         }}};
}

} // namespace

std::span<const OptionField> optionTable() {
    static const std::vector<OptionField> table = [] {
        std::vector<OptionField> all;
        for (const auto fields :
             {readingFields, regionFields, regionRecipeFields, workFields, tableFields}) {
            std::ranges::move(fields(), std::back_inserter(all));
        }
        return all;
    }();
    return table;
}

} // namespace txs::engine
