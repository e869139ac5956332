#pragma once

#include <memory>
#include <optional>

#include "cli/command.hpp"
#include "engine/job.hpp"

// The options that say which figures a table has, of which regions and frames.

namespace txs::cli {

/// --columns and --wide.
Options columnOptions();
/// --background, --baseline and --interval.
Options traceOptions();
/// Adds what those two groups ask for.
void readFigureOptions(const Arguments& arguments, engine::TableSpec& table);

Option selectOption();
/// Null without --select. Throws UsageError for a name that the regions are sure to lack.
std::shared_ptr<engine::RegionSelection> regionSelection(const Arguments& arguments,
                                                         io::RegionSource* regions);
/// After the work: one notice for each name that selected nothing.
void reportUnseen(const engine::RegionSelection* selection);

Option alongOption();
/// --projection and --along.
Options projectionOptions();
/// `option` names the kind.
std::optional<engine::ProjectionSpec> projectionOf(const Arguments& arguments,
                                                   std::string_view option = "--projection");

} // namespace txs::cli
