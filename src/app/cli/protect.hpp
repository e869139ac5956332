#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "engine/job/job.hpp"

namespace txs::cli {

/// Refuses now, with a FileError, the outputs that io::FilePolicy would refuse only after the
/// work: an operand, an input of the job, or a file that has been read. It also refuses two
/// outputs with one name, and text in place of an image.
void protectInputs(const Arguments& arguments, const engine::Job& job = {},
                   std::string_view tableOption = "--output");

} // namespace txs::cli
