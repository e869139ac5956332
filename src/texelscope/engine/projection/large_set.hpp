#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/batch/batch.hpp"

namespace txs::engine {

/// The projection of all of a job's inputs, as a file of one frame.
struct SetProjection {
    /// Of the first input that is in it.
    std::string path{};
    std::shared_ptr<io::ImageFile> projection{};
    BatchProgress progress{};
};

/// One that is made a window at a time, as it is read. Nothing unless the frames are too large to
/// hold, and all can be read in windows. The observer is told of each input that is left out. The
/// host outlives the result.
std::optional<SetProjection> projectionInTiles(const Job& job, device::Device& host,
                                               const BatchObserver& observer);

} // namespace txs::engine
