#pragma once

#include <texelscope/batches.hpp>

#include "engine/batch/batch.hpp"
#include "options.hpp"

namespace txs::api {

/// Everything that can be wrong usage is looked at before any file is.
engine::Job planBatch(const texelscope::Inputs& inputs, const texelscope::BatchOptions& options,
                      const engine::TableSpec& table);

/// `results` has the callbacks that take the figures. Returns how many inputs failed.
std::size_t runPlanned(const engine::Job& job, const texelscope::BatchOptions& options,
                       engine::BatchObserver results);

} // namespace txs::api
