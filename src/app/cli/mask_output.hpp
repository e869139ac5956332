#pragma once

#include <string>

#include "engine/job/job.hpp"

namespace txs::cli {

/// Writes classes.csv into the folder. One that numbers them otherwise is replaced with a notice.
void writeClassTable(const engine::ClassValues& classes, const std::string& folder);

/// For a job of masks whose inputs are not yet sharded: checks the format, and numbers any classes.
void prepareMasks(engine::Job& job);

} // namespace txs::cli
