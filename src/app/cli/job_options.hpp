#pragma once

#include "cli/command.hpp"
#include "engine/job/options.hpp"

// The engine's table of options, as flags.

namespace txs::cli {

using engine::OptionGroup;

Options optionsOf(OptionGroup group);
Option optionNamed(std::string_view flag);

/// Those that are typed, over the `base`. Notices go to standard error. Throws UsageError.
engine::JobOptions jobOptions(const Arguments& arguments, const engine::JobOptions& base = {});
engine::DeviceRequest deviceRequest(const Arguments& arguments);

} // namespace txs::cli
