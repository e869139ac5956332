#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/regions/draft.hpp"

/// COCO's run lengths go down each column in turn, and start with a run that is outside.
namespace txs::io::region_io {

using RunLengths = std::vector<std::int64_t>;

RunLengths runsFromString(std::string_view text);
std::string runsToString(const RunLengths& runs);

/// Time and memory follow the outline, not the area.
SpanMask maskFromRuns(const RunLengths& runs, Size size, Draft& draft);
/// The pixels lie within `size`.
RunLengths runsFromMask(const SpanMask& pixels, Size size);

} // namespace txs::io::region_io
