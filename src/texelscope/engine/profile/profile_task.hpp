#pragma once

#include <string>
#include <vector>

#include "engine/batch/batch.hpp"

namespace txs::engine {

struct ProfileSpec {
    /// With none, those among the job's regions.
    std::vector<Mark> lines{};
    /// The file of those regions, for messages.
    std::string regionsPath{};
    /// In place of each line's own, unless it is 0.
    int width = 0;
    /// A line that is tied to a plane keeps to it.
    bool byPosition = false;
};

/// The table of the values along lines, in each frame of the job's inputs. The job's table gives
/// only the format, and it has no recipe.
BatchProgress profileInputs(const ProfileSpec& spec, const Job& job, device::Device& device,
                            const BatchObserver& observer);

} // namespace txs::engine
