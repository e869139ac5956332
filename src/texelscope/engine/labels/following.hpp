#pragma once

#include <string>

#include "engine/batch/batch.hpp"

namespace txs::engine {

/// The labels of a job's inputs, to be written for its images.
struct FollowingLabels {
    std::string source{};
    io::RegionOptions options{};
    /// A file or a folder.
    std::string output{};
    /// With none, the source's own.
    const io::RegionFormat* format = nullptr;
};

/// Opens the labels, and throws Error if they cannot be written so. The call runs a job that has
/// no regions of its own, and then writes the labels of each image that is there, in that image's
/// positions. They are of all the job's inputs, wherever it started.
BatchCall withFollowingLabels(const FollowingLabels& labels);

} // namespace txs::engine
