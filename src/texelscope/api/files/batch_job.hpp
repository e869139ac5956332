#pragma once

#include <functional>

#include <texelscope/batches.hpp>

#include "engine/batch/batch.hpp"
#include "options.hpp"

namespace txs::api {

struct PlannedBatch {
    engine::JobOptions options{};
    engine::Job job{};
};

/// `table` has what no option sets. Everything that can be wrong usage is looked at before any
/// file is.
PlannedBatch planBatch(const texelscope::Inputs& inputs, const texelscope::BatchOptions& given,
                       const engine::TableSpec& table);

/// Gets a line for each input that fails.
texelscope::Notify failureListener(const texelscope::BatchOptions& given);

/// `results` has the callbacks that take the figures. Returns how many inputs failed.
std::size_t runPlanned(const PlannedBatch& batch, const texelscope::BatchOptions& given,
                       engine::BatchObserver results);

/// The batch's table as numbers. `run` gives each frame's result to its observer.
texelscope::FileFigures
collectFigures(PlannedBatch& batch, const texelscope::BatchOptions& given,
               const std::function<void(const engine::BatchObserver&)>& run);

} // namespace txs::api
