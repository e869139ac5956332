#pragma once

#include <memory>

#include "cli/command.hpp"
#include "engine/picture/region_selection.hpp"
#include "io/regions/region_file.hpp"

// The options that say which regions are used, and how their file is read.

namespace txs::cli {

/// --rule, --rescale, and those that settle how a region file is read.
Options ruleOptions();
io::RegionOptions regionOptions(const Arguments& arguments);
Option regionsOption();
Option objectsOption();
Option positionsOption();
/// --regions, --objects, --mask and --positions, with the rule options.
Options regionSourceOptions();
/// Whether one of the first three is given. Throws UsageError if more are, or if it is mistyped.
bool hasRegionSource(const Arguments& arguments);
/// Null if none is given.
std::shared_ptr<io::RegionSource> regionSource(const Arguments& arguments, bool usesMarks = false);

Option selectOption();
/// Null without --select. Throws UsageError for a name that the regions are sure to lack.
std::shared_ptr<engine::RegionSelection> regionSelection(const Arguments& arguments,
                                                         io::RegionSource* regions);
/// After the work: one notice for each name that selected nothing.
void reportUnseen(const engine::RegionSelection* selection);

} // namespace txs::cli
