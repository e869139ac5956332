#include "cli/summary_saver.hpp"

#include <algorithm>

#include "cli/input_options.hpp"
#include "cli/run_identity.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/job/identity.hpp"
#include "io/paths.hpp"

namespace txs::cli {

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

SummarySaver::SummarySaver(const Arguments& arguments, const engine::JobOptions& options,
                           const engine::Job& job)
    : path_(arguments.text("--save")) {
    if (path_.empty()) {
        return;
    }
    checkStatePath(arguments, job);
    state_.settings = engine::summarySettings(options, job);
    const engine::Shard shard = shardOf(arguments);
    state_.parts.push_back({checksumOfInputs(*job.inputs), shard.index, shard.count});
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
