#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "engine/job/options.hpp"

namespace txs::cli {

/// What each command that runs a batch decides for itself.
struct BatchRequest {
    Recipe recipe{};
    std::optional<engine::TableSpec> table{};
    std::vector<std::string> inputs{};
    /// A file or a folder. Empty if no image is written.
    std::string images{};
    /// A project's options, which those that are typed override.
    engine::JobOptions base{};
    /// In place of --projection.
    std::optional<engine::ProjectionSpec> projection{};
    /// The images are masks of the regions.
    std::optional<engine::MaskKind> masks{};
    std::shared_ptr<const engine::FigureSpec> figure{};
};

/// Whether `path` is one image or a folder of them. Throws Error if it cannot be what they need.
engine::ImageOutput imageOutput(const std::string& path, const std::string& extension,
                                const engine::InputList& inputs, bool alwaysFolder);

/// Checks the usage, lists the inputs, runs the batch and reports. Returns the exit status.
int runBatchCommand(const Arguments& arguments, const BatchRequest& request);

} // namespace txs::cli
