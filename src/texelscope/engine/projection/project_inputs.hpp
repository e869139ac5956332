#pragma once

#include "engine/batch/batch.hpp"
#include "engine/projection/projection.hpp"

namespace txs::engine {

struct ProjectedSet {
    /// Empty if no frame could be read, or it was cancelled.
    Image image{};
    /// The scale and the channels, as far as all inputs agree.
    Metadata metadata{};
    BatchProgress progress{};
};

/// One picture of all frames of the job's inputs, as they are read. An input that cannot be read,
/// or differs from the first in size or type, is told to the observer and passed over.
ProjectedSet projectInputs(const Job& job, const ProjectionSpec& spec, ThreadPool& pool,
                           const BatchObserver& observer, Timeline* timeline = nullptr);

} // namespace txs::engine
