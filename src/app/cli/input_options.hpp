#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "engine/inputs/inputs.hpp"
#include "io/image/image_file.hpp"

// The options that say which files and frames are read, and how.

namespace txs::cli {

/// --frames and --difference, with the reading options.
Options frameOptions();
/// --list, --include, --exclude and --shard, with those.
Options inputOptions();
/// Unsharded. Throws UsageError if no input is named.
engine::InputList
listInputs(const std::vector<std::string>& paths, const Arguments& arguments,
           engine::InputList::Archives archives = engine::InputList::Archives::Streamed);
[[noreturn]] void refuseAllExcluded();
engine::Shard shardOf(const Arguments& arguments);

} // namespace txs::cli
