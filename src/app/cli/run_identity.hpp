#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "engine/job/job.hpp"
#include "io/resume_record.hpp"

namespace txs::cli {

/// What a run must share with the one that it carries on. A command that release 0.1.0 took has
/// the same identity as then. `regionsPath` is the file or folder of the job's regions.
io::RunIdentity identifyRun(const engine::Job& job, const Arguments& arguments,
                            const std::string& regionsPath);

} // namespace txs::cli
