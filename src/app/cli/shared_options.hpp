#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "engine/devices.hpp"
#include "engine/job.hpp"

// The options that several commands take, each group with the function that reads it.

namespace txs::cli {

Options joined(Options first, const Options& second);

/// --no-orient, --axes, --nodata, --pixel-size and --max-pixels.
Options readingOptions();
io::ReadOptions readOptions(const Arguments& arguments);

/// --frames and --difference, with the reading options.
Options frameOptions();
/// --list, --include, --exclude and --shard, with those.
Options inputOptions();
/// Unsharded. Throws UsageError if no input is named.
engine::InputList
listInputs(const std::vector<std::string>& paths, const Arguments& arguments,
           engine::InputList::Archives archives = engine::InputList::Archives::Streamed);
engine::Shard shardOf(const Arguments& arguments);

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

/// The image that --like names, if any.
io::RegionTarget likeTarget(const Arguments& arguments);

Option stageOption();
/// -f and --stage.
Options chainOptions();
Recipe recipeOf(const Arguments& arguments);
std::optional<Stage> stageOf(const Arguments& arguments);

Option formatOption();
engine::TableFormat tableFormat(const Arguments& arguments);
Option ddofOption();
/// -o, --format and --resume.
Options tableOptions();
engine::TableSpec tableSpec(const Arguments& arguments, Detail detail);

Option extensionOption();
/// -o, --ext and --resume.
Options imageOptions();
/// With its dot, or empty.
std::string extensionOf(const Arguments& arguments);

/// --device, --threads and --texture-limit.
Options deviceOptions();
/// GL where an option or the chain needs it. Throws UsageError if that meets `--device cpu`.
engine::DeviceRequest deviceRequest(const Arguments& arguments, const FilterChain& chain = {});

} // namespace txs::cli
