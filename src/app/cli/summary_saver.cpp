#include "cli/summary_saver.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cli/input_options.hpp"
#include "cli/output_options.hpp"
#include "cli/run_identity.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/job/identity.hpp"
#include "io/paths.hpp"

namespace txs::cli {

namespace {

constexpr std::array summaryFiles{"--save", "--histogram"};

} // namespace

void trySummaryPaths(const Arguments& arguments) {
    for (const std::string_view option : summaryFiles) {
        if (arguments.has(option)) {
            const io::AtomicFile trial(arguments.text(option));
        }
    }
}

void writeSummaryFiles(const Arguments& arguments, const engine::SummaryState& state) {
    if (arguments.has("--histogram")) {
        const std::string path = arguments.text("--histogram");
        io::writeFile(path,
                      engine::histogramTable(state.summary, tableFormat(arguments, "--histogram")));
    }
    if (arguments.has("--save")) {
        io::writeFile(arguments.text("--save"), engine::toText(state));
    }
}

SummarySaver::SummarySaver(const Arguments& arguments, const engine::JobOptions& options,
                           const engine::Job& job)
    : arguments_(arguments), wanted_(arguments.has("--save") || arguments.has("--histogram")) {
    if (!wanted_) {
        return;
    }
    trySummaryPaths(arguments);
    state_.settings = engine::summarySettings(options, job);
    const engine::Shard shard = shardOf(arguments);
    state_.parts.push_back({checksumOfInputs(*job.inputs), shard.index, shard.count});
}

void SummarySaver::listen(engine::BatchObserver& observer) {
    if (wanted_) {
        observer.summary = [this](const engine::Summary& summary) { state_.summary = summary; };
    }
    if (arguments_.has("--save")) {
        observer.marks = [this](std::span<const std::uint64_t> marks) {
            state_.marks.insert(state_.marks.end(), marks.begin(), marks.end());
        };
    }
}

void SummarySaver::save(std::size_t inputsFailed) {
    // As with a table, a run that gave nothing leaves an older one alone.
    const bool spared =
        inputsFailed > 0 && state_.summary.groups.empty() &&
        std::ranges::any_of(summaryFiles, [&](std::string_view option) {
            return io::fileStatus(arguments_.text(option)).kind == io::FileKind::File;
        });
    if (wanted_ && !spared) {
        state_.parts.front().inputsFailed = inputsFailed;
        std::ranges::sort(state_.marks);
        writeSummaryFiles(arguments_, state_);
    }
}

} // namespace txs::cli
