#pragma once

#include "engine/batch/batch.hpp"
#include "measures/catalogue.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

/// Runs a batch with the task's progress and cancelling, besides what `observer` has.
/// Returns a line about the inputs that failed, or nothing.
std::string
runAsTask(const engine::Job& job, Task& task, engine::BatchObserver observer,
          const std::function<engine::BatchProgress(const engine::BatchObserver&)>& run);

/// The columns of `texelscope measure`, and then those of these that it lacks.
measures::Columns withDefaultColumns(const std::vector<std::string>& names);

} // namespace txs::viewer
