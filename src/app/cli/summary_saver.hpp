#pragma once

#include "cli/arguments.hpp"
#include "engine/batch/batch.hpp"
#include "engine/job/options.hpp"
#include "engine/summary/summary_state.hpp"

namespace txs::cli {

/// Throws FileError, before any work, if the files that --save and --histogram name could not be
/// written.
void trySummaryPaths(const Arguments& arguments);
void writeSummaryFiles(const Arguments& arguments, const engine::SummaryState& state);

/// Serves those two, and does nothing without them.
class SummarySaver {
public:
    /// The job's inputs are not yet sharded.
    SummarySaver(const Arguments& arguments, const engine::JobOptions& options,
                 const engine::Job& job);

    [[nodiscard]] bool wanted() const { return wanted_; }
    void listen(engine::BatchObserver& observer);
    void save(std::size_t inputsFailed);

private:
    const Arguments& arguments_;
    /// Whether there is anything to write.
    bool wanted_;
    engine::SummaryState state_;
};

} // namespace txs::cli
