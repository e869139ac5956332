#pragma once

#include <optional>

#include "cli/command.hpp"
#include "engine/devices.hpp"

// The options that say which filters run, and on which device.

namespace txs::cli {

Option stageOption();
/// -f and --stage.
Options chainOptions();
Recipe recipeOf(const Arguments& arguments);
std::optional<Stage> stageOf(const Arguments& arguments);

/// 0 for every core.
int threadsOf(const Arguments& arguments);
/// --device, --threads and --texture-limit.
Options deviceOptions();
/// GL where an option or the chain needs it. Throws UsageError if that meets `--device cpu`.
engine::DeviceRequest deviceRequest(const Arguments& arguments, const FilterChain& chain = {});

} // namespace txs::cli
