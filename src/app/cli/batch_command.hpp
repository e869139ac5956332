#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "engine/batch/batch.hpp"
#include "engine/job/options.hpp"

namespace txs::cli {

/// What a batch does with its frames, where that is not to take them through a recipe.
struct OwnTask {
    /// Tells its runs from another task's.
    std::string_view name{};
    engine::BatchCall run = engine::runBatch;
    /// The option that names its table's file.
    std::string_view tableOption = "--output";
    /// In place of the request's, if it lists them itself.
    std::shared_ptr<engine::InputList> inputs{};
    /// What it reads beside them.
    std::shared_ptr<const engine::InputList> partners{};
    /// The exit status is a verdict, which a reader that leaves early must not change.
    bool judges = false;
    /// See ImageOutput::exact.
    bool exactImages = false;
};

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
    OwnTask task{};
    /// In place of --size.
    std::optional<Size> size{};
};

/// Checks the usage, lists the inputs, runs the batch and reports. Returns the exit status.
int runBatchCommand(const Arguments& arguments, const BatchRequest& request);

} // namespace txs::cli
