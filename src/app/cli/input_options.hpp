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
/// For a command whose chain may start with a shader that reads no image.
Option sizeOption();
/// Black frames of that size: one, or as many as --frames needs. Throws UsageError.
engine::InputList blankInput(Size size, const io::ReadOptions& read);
/// Unsharded. Throws UsageError if no input is named.
engine::InputList
listInputs(const std::vector<std::string>& paths, const Arguments& arguments,
           engine::InputList::Archives archives = engine::InputList::Archives::Streamed);
[[noreturn]] void refuseAllExcluded();
engine::Shard shardOf(const Arguments& arguments);

} // namespace txs::cli
