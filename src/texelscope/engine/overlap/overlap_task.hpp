#pragma once

#include "engine/batch/batch.hpp"
#include "engine/overlap/frame_scorer.hpp"

namespace txs::engine {

/// The table of `texelscope overlap`, for each frame of the job's inputs. The job's table gives
/// only the format, and it has no recipe. Its regions are the found ones.
BatchProgress overlapInputs(const OverlapSpec& spec, const Job& job, device::Device& device,
                            const BatchObserver& observer);

/// The same with no inputs, for the images that the true regions' file lists with their sizes.
/// Throws UsageError if it lists none.
BatchProgress overlapListed(const OverlapSpec& spec, const Job& job, device::Device& device,
                            const BatchObserver& observer);

} // namespace txs::engine
