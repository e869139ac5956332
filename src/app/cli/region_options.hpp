#pragma once

#include <memory>

#include "cli/job_options.hpp"
#include "engine/picture/region_selection.hpp"
#include "io/regions/region_file.hpp"

// The options that say which regions are used, and how their file is read.

namespace txs::cli {

/// Where regions come from, what is made of them, and how a region file is read.
Options regionSourceOptions();
/// Whether --regions, --mask or --objects is given. Throws UsageError for wrong usage of them.
bool hasRegionSource(const Arguments& arguments);
/// Null if none is given.
std::shared_ptr<io::RegionSource> regionSource(const Arguments& arguments, bool usesMarks = false);

/// Null without --select. Throws UsageError for a name that the regions are sure to lack.
std::shared_ptr<engine::RegionSelection> regionSelection(const Arguments& arguments,
                                                         io::RegionSource* regions);
/// After the work: one notice for each name that selected nothing.
void reportUnseen(const engine::RegionSelection* selection);

} // namespace txs::cli
