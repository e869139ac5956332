#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "engine/job/options.hpp"
#include "io/resume_record.hpp"

namespace txs::cli {

/// What a run must share with the one that it carries on.
io::RunIdentity identifyRun(const Arguments& arguments, const engine::JobOptions& options,
                            const engine::Job& job);
std::uint64_t checksumOfInputs(const engine::InputList& inputs);

} // namespace txs::cli
