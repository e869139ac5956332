#pragma once

#include "engine/batch/batch.hpp"
#include "engine/projection/projection.hpp"

namespace txs::engine {

struct ProjectedSet {
    /// Empty if no frame could be read, or it was cancelled.
    Image image{};
    /// The scale and the channels, as far as all inputs agree.
    Metadata metadata{};
    /// Of the first input that is in it.
    std::string path{};
    BatchProgress progress{};
};

/// One picture of all frames of the job's inputs, as they are read. An input that cannot be read,
/// or differs from the first in size or type, is told to the observer and passed over. `check` is
/// told the picture's format as soon as that is known, and may throw.
ProjectedSet projectInputs(const ProjectionSpec& spec, const Job& job, device::Device& device,
                           const BatchObserver& observer,
                           const std::function<void(const ImageFormat&)>& check = {});

/// Runs the job. If its projection is of all inputs, that is made first, and is its one input.
BatchProgress afterProjecting(const Job& job, device::Device& device, const BatchObserver& observer,
                              const BatchCall& run);

} // namespace txs::engine
