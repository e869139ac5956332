#pragma once

#include <string>

#include "cli/job_options.hpp"
#include "engine/tables/table.hpp"

// The options that say where tables and images go, and in which format.

namespace txs::cli {

Option formatOption();
engine::TableFormat tableFormat(const Arguments& arguments,
                                std::string_view fileOption = "--output");
/// --columns and --wide.
Options columnOptions();
/// -o, --format and --resume.
Options tableOptions();
engine::TableSpec tableSpec(const Arguments& arguments, Detail detail,
                            const engine::JobOptions& base = {});

Option extensionOption();
/// -o, --ext and --resume.
Options imageOptions();
/// With its dot, or empty.
std::string extensionOf(const Arguments& arguments);

} // namespace txs::cli
