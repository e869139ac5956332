#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "engine/batch/batch.hpp"
#include "engine/job/options.hpp"
#include "engine/summary/summary_state.hpp"

namespace txs::cli {

/// Throws FileError, before any work, if the state that --save names could not or may not be
/// written.
void checkStatePath(const Arguments& arguments, const engine::Job& job = {});

/// Serves --save, and does nothing without it.
class SummarySaver {
public:
    /// The job's inputs are not yet sharded.
    SummarySaver(const Arguments& arguments, const engine::JobOptions& options,
                 const engine::Job& job);

    void listen(engine::BatchObserver& observer);
    void save(std::size_t inputsFailed);

private:
    std::string path_;
    engine::SummaryState state_;
};

} // namespace txs::cli
