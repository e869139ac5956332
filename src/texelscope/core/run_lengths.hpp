#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/span_mask.hpp"

// COCO's run lengths go down each column in turn, and start with a run that is outside.

namespace txs {

using RunLengths = std::vector<std::int64_t>;

RunLengths runsFromString(std::string_view text);
std::string runsToString(const RunLengths& runs);

/// Time and memory follow the outline, not the area. `admit` is as for `transposed`.
SpanMask maskFromRuns(const RunLengths& runs, Size size,
                      const std::function<void(std::uint64_t)>& admit = {});
/// The pixels lie within `size`.
RunLengths runsFromMask(const SpanMask& pixels, Size size);

} // namespace txs
