#include <algorithm>
#include <iterator>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/figure_options.hpp"
#include "cli/input_options.hpp"
#include "cli/output_options.hpp"
#include "cli/posix_process.hpp"
#include "cli/protect.hpp"
#include "cli/region_options.hpp"
#include "core/error.hpp"
#include "engine/batch/batch.hpp"
#include "engine/batch/feed.hpp"
#include "engine/profile/profile_table.hpp"
#include "engine/projection/projected_stack.hpp"
#include "io/regions/image_drafts.hpp"

namespace txs::cli {
namespace {

std::vector<Mark> typedLines(const Arguments& arguments) {
    std::vector<Mark> lines;
    for (const std::string& text : arguments.all("--line")) {
        Ring points;
        try {
            points = io::region_io::pairsOf(io::region_io::numbersIn(text));
            std::for_each(points.begin(), points.end(), checkVertex);
        } catch (const Error& error) {
            throw UsageError(fmt::format("--line {}: {}", text, error.what()));
        }
        if (points.size() < 2) {
            throw UsageError(fmt::format("--line {}: give two points or more, as X,Y,X,Y", text));
        }
        lines.push_back({std::to_string(lines.size() + 1), Mark::Kind::Line, std::move(points)});
    }
    return lines;
}

/// The lines of the options, and where their table goes.
class ProfileRun {
public:
    explicit ProfileRun(const Arguments& arguments)
        : format_(tableFormat(arguments)), typed_(typedLines(arguments)),
          width_(arguments.integer("--width", 0, 1, 0xFFFF)),
          byPosition_(arguments.has("--positions")), regionsPath_(arguments.text("--regions")) {}

    void open(const Arguments& arguments) {
        regions_ = regionSource(arguments, true);
        if (const std::string output = arguments.text("--output");
            !output.empty() && output != "-") {
            file_.emplace(output);
        }
        table_.emplace(
            format_, [this](const std::string& rows) { put(rows); }, notices_);
    }

    void add(const std::string& path, io::ImageFile& file) {
        Image image;
        for (std::size_t frame = 0; frame < file.info().frames && !interrupted(); ++frame) {
            const engine::Picture picture = engine::readPicture(file, frame, path, image);
            table_->add(picture, linesFor({path, image.format().size()}), byPosition_);
            hasRows_ = true;
        }
    }

    /// A run with nothing to show leaves an older table alone.
    void finish() {
        if (file_ && hasRows_) {
            file_->commit();
        }
    }

    /// Writing has failed, which is no fault of an input's.
    [[nodiscard]] bool isBroken() const { return broken_; }

private:
    std::vector<Mark> linesFor(const io::RegionTarget& target) {
        std::vector<Mark> lines = typed_;
        if (regions_) {
            const std::shared_ptr<const io::RegionSet> set = regions_->regionsFor(target);
            std::copy_if(set->marks.begin(), set->marks.end(), std::back_inserter(lines),
                         [](const Mark& mark) { return mark.kind == Mark::Kind::Line; });
            if (lines.empty()) {
                throw FileError(regionsPath_,
                                fmt::format("it has no line for {}; draw one, or use --line",
                                            target.imagePath));
            }
            if (!set->regions.empty() || lines.size() < set->marks.size()) {
                notices_.once(regionsPath_,
                              "its areas and points have no profile, and are passed over");
            }
        }
        for (Mark& line : lines) {
            line.width = width_ > 0 ? width_ : line.width;
        }
        return lines;
    }

    void put(const std::string& text) {
        broken_ = true;
        file_ ? file_->write(std::as_bytes(std::span(text))) : print(text);
        broken_ = false;
    }

    engine::TableFormat format_;
    std::vector<Mark> typed_;
    int width_;
    bool byPosition_;
    std::string regionsPath_;
    std::shared_ptr<io::RegionSource> regions_;
    std::optional<io::AtomicFile> file_;
    engine::Notices notices_{[](const std::string& message) { report(message); }};
    std::optional<engine::ProfileTable> table_;
    bool hasRows_ = false;
    bool broken_ = false;
};

int runProfile(const Arguments& arguments) {
    arguments.forbidTogether("--regions", "--line");
    if (!arguments.has("--regions") && !arguments.has("--line")) {
        throw UsageError("--line or --regions is missing");
    }
    ProfileRun table(arguments);
    const std::optional<engine::ProjectionSpec> projection = projectionOf(arguments);
    const engine::Shard shard = shardOf(arguments);
    const io::ReadOptions options = readOptions(arguments);
    const auto inputs =
        std::make_shared<engine::InputList>(listInputs(arguments.operands, arguments));
    const engine::Job job{.inputs = inputs, .read = options, .table = engine::TableSpec{}};
    protectInputs(arguments, job);
    inputs->keepShard(shard.index, shard.count);
    table.open(arguments);

    catchInterrupts();
    int status = exitDone;
    ThreadPool pool(projection ? 0 : 1);
    engine::Feed feed(job);
    for (std::vector<engine::Input> next; !interrupted() && !(next = feed.take(1)).empty();) {
        engine::Input& input = next[0];
        try {
            std::unique_ptr<io::ImageFile> file = input.open(options);
            if (projection && file->info().frames > 0) {
                file = engine::projectedStack(std::move(file), *projection, pool, input.path,
                                              options.warn);
            }
            table.add(input.path, *file);
        } catch (const Error&) {
            if (table.isBroken()) {
                throw;
            }
            report(input.problem.empty() ? engine::describeFailure(input.path) : input.problem);
            status = exitFailed;
        }
    }
    if (interrupted()) {
        return exitFailed;
    }
    table.finish();
    return status;
}

} // namespace

Command profileCommand() {
    return {.name = "profile",
            .summary = "Print the values along lines, by distance",
            .usage = "INPUT... (--regions FILE | --line X,Y,X,Y...) [--width N] [OPTION...]",
            .details = "Samples are bilinear and a pixel apart. Whole coordinates are the centres "
                       "of pixels. The columns are "
                       "file,frame,line,channel,distance,unit,value.",
            .example = "texelscope profile stack.tif --line 10,20,50,20 --width 3",
            .options = {{{"--line", "X,Y,X,Y...", "A line through these points; repeat it for more",
                          "", true},
                         {"--width", "N",
                          "Average N samples across each line (default: its own width, or 1)"}},
                        joined({regionsOption(), positionsOption()},
                               without(ruleOptions(), {"--rule"})),
                        projectionOptions(),
                        {{"--output", "FILE", "Write the table here, not to standard output", "-o"},
                         formatOption()},
                        inputOptions()},
            .run = runProfile};
}

} // namespace txs::cli
