// Kernels over samples that lie side by side, whatever channels they belong to.

#pragma once

#include <cstddef>
#include <vector>

#include "core/image.hpp"
#include "core/span_mask.hpp"

namespace txs::cpu {

/// Appends the parts of `span` whose samples are from `low` to `high`, which the type holds
/// exactly. `samples` has one for each pixel of the span. NaN is in no range.
void appendRunsBetween(SampleType type, const void* samples, const Span& span, double low,
                       double high, std::vector<Span>& runs);

/// Each of `kept` becomes the greater, or the lesser, of itself and its sample. A NaN gives way.
void keepExtremes(SampleType type, void* kept, const void* samples, std::size_t count,
                  bool greatest);

} // namespace txs::cpu
