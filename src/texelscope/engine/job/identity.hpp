#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/job/options.hpp"

// What tells whether two runs are of the same work. Equal settings are equal, however typed.

namespace txs::engine {

/// One line, such as "--nodata 9999", for each option with at least that effect. The steps come
/// last, in order, and each file that they read is known by its content.
std::vector<std::string> settingsOf(const JobOptions& options, const Job& job, OptionEffect least);

/// What a summary's state holds: those that change totals, and the regions.
std::vector<std::string> summarySettings(const JobOptions& options, const Job& job);
/// The line of those for regions that pool by name, wherever they came from.
inline constexpr std::string_view regionsByName = "--regions for each image";

/// Such lines as they are spelt now. Release 0.2.0 stored them as they were typed.
std::vector<std::string> respelt(const std::vector<std::string>& settings);

/// A file by its content. A folder by the names, sizes and times of its region files, but for
/// those in the folder that the job's images go to.
std::uint64_t checksumOfRegions(const std::string& path, const Job& job);

} // namespace txs::engine
