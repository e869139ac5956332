#pragma once

#include "cli/command.hpp"
#include "engine/devices.hpp"

// The options that say what is computed, and where.

namespace txs::cli {

/// -f and --stage.
Options chainOptions();
Recipe recipeOf(const Arguments& arguments);

/// --device, --threads and --texture-limit.
Options deviceOptions();
engine::DeviceRequest deviceRequest(const Arguments& arguments);

} // namespace txs::cli
