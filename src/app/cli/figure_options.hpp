#pragma once

#include <optional>

#include "cli/command.hpp"
#include "engine/job/job.hpp"

// The options that say which figures a table has, and of which frames.

namespace txs::cli {

/// --columns and --wide.
Options columnOptions();
/// --background, --baseline and --interval.
Options traceOptions();

Option alongOption();
/// --projection and --along.
Options projectionOptions();
/// `option` names the kind.
std::optional<engine::ProjectionSpec> projectionOf(const Arguments& arguments,
                                                   std::string_view option = "--projection");

} // namespace txs::cli
