#pragma once

#include <span>
#include <string>

#include "core/timeline.hpp"

namespace txs::engine {

/// Chrome trace JSON, which Perfetto and chrome://tracing open. Atomic. Throws FileError.
void writeTrace(const std::string& path, std::span<const StageEvent> events);

/// A table of the stages. Its last line names the one that dominates.
std::string summarizeTimings(std::span<const StageTotal> totals);

} // namespace txs::engine
