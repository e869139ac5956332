#include "cli/summary_saver.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "cli/input_options.hpp"
#include "cli/run_identity.hpp"
#include "engine/batch/outputs.hpp"
#include "filters/step_text.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

/// Every option counts as it was typed, but for those that pick the inputs, only shape the table or
/// are described by what they made of the job.
std::vector<std::string> summarySettings(const Arguments& arguments, const engine::Job& job) {
    std::vector<std::string> settings;
    for (const auto& [name, values] : arguments.options) {
        if (io::isAnyOf(name,
                        {"--list",          "--include",   "--exclude",    "--shard",  "--frames",
                         "--max-pixels",    "--output",    "--save",       "--format", "--columns",
                         "--ddof",          "--normalize", "--pixel-size", "--device", "--threads",
                         "--texture-limit", "--stage",     "--timings",    "--trace",  "--regions",
                         "--mask",          "--filter"})) {
            continue;
        }
        for (const std::string& value : values) {
            settings.push_back(value == "true" ? name : fmt::format("{} {}", name, value));
        }
    }
    std::ranges::sort(settings);
    if (job.projection && job.projection->kind == engine::ProjectionKind::Deviation) {
        settings.push_back(fmt::format("--ddof {}", job.projection->ddof));
    }
    for (FilterStep step : job.recipe.chain) {
        if (!step.file.empty()) {
            step.file = fmt::format("{:08x}", io::checksum(0, step.source));
        }
        settings.push_back("--filter " + filters::toString(step));
    }
    return settings;
}

} // namespace

void checkStatePath(const Arguments& arguments, const engine::Job& job) {
    const std::string path = arguments.text("--save");
    for (const std::string_view other : {"--output", "--trace"}) {
        if (arguments.has(other) &&
            io::absolutePath(arguments.text(other)) == io::absolutePath(path)) {
            throw FileError(path, "two outputs have this name; give --save another");
        }
    }
    engine::checkOutputs(job, {path});
    engine::refuseTextOverImage(path);
    const io::AtomicFile trial(path);
}

SummarySaver::SummarySaver(const Arguments& arguments, const engine::Job& job,
                           const std::string& regionsPath)
    : path_(arguments.text("--save")) {
    if (path_.empty()) {
        return;
    }
    checkStatePath(arguments, job);
    // Each part of a set may have a label file of its own, whose classes pool by name.
    const bool oneFile = !regionsPath.empty() && !job.regions->isPerImage();
    const io::RunIdentity identity = identifyRun(job, arguments, oneFile ? regionsPath : "");
    state_.settings = summarySettings(arguments, job);
    if (!regionsPath.empty()) {
        state_.settings.push_back(
            oneFile ? fmt::format("--regions of checksum {:08x}", identity.regions)
                    : "--regions for each image");
    }
    const engine::Shard shard = shardOf(arguments);
    state_.parts.push_back({identity.inputs, shard.index, shard.count});
}

void SummarySaver::listen(engine::BatchObserver& observer) {
    if (!path_.empty()) {
        observer.summary = [this](const engine::Summary& summary) { state_.summary = summary; };
        observer.marks = [this](std::span<const std::uint64_t> marks) {
            state_.marks.insert(state_.marks.end(), marks.begin(), marks.end());
        };
    }
}

void SummarySaver::save(std::size_t inputsFailed) {
    // As with a table, a run that gave nothing leaves an older one alone.
    const bool spared = inputsFailed > 0 && state_.summary.groups.empty() &&
                        io::fileStatus(path_).kind == io::FileKind::File;
    if (!path_.empty() && !spared) {
        state_.parts.front().inputsFailed = inputsFailed;
        std::ranges::sort(state_.marks);
        io::writeFile(path_, engine::toText(state_));
    }
}

} // namespace txs::cli
