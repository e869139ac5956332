#pragma once

#include <memory>
#include <optional>

#include "core/thread_pool.hpp"
#include "core/timeline.hpp"
#include "engine/batch/batch.hpp"

namespace txs::engine {

struct ComparisonJob {
    /// Its inputs are side A, with archives listed, and its images are the differences. Of the
    /// rest, only `read` and `regions` count.
    Job job{};
    std::shared_ptr<const InputList> b{};
    TableFormat format = TableFormat::Csv;
    /// Compare shares of full scale, so that the sample types may differ.
    bool normalize = false;
    /// A pair fails if an error is larger, if only one side has a sample, or if neither has any.
    std::optional<double> maxError{};
};

/// Compares each input with its partner, frame by frame, and hands the table to the observer. A
/// file with no partner fails, on either side. The observer has `table`, `failed`, `progress` and
/// `cancelled`, which is asked on any thread.
BatchProgress compareInputs(const ComparisonJob& comparison, ThreadPool& pool,
                            const BatchObserver& observer, Timeline* timeline);

} // namespace txs::engine
