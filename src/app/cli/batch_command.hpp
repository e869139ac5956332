#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "engine/job.hpp"

namespace txs::cli {

/// What sum, measure, filter, fill and run each decide for themselves.
struct BatchRequest {
    Recipe recipe{};
    std::optional<engine::TableSpec> table{};
    std::vector<std::string> inputs{};
    /// A file or a folder. Empty if no image is written.
    std::string images{};
    /// A project whose regions stand in for --regions.
    std::string project{};
};

/// Checks the usage, lists the inputs, runs the batch and reports. Returns the exit status.
int runBatchCommand(const Arguments& arguments, const BatchRequest& request);

} // namespace txs::cli
