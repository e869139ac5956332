#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "engine/job.hpp"

namespace txs::cli {

/// Throws FileError if a file that the options or the job would write is one that they read.
/// The operands count as read. `regionsOperand` is one that may be a folder of region files.
void protectInputs(const Arguments& arguments, const engine::Job& job = {},
                   const std::string& regionsOperand = {});

} // namespace txs::cli
