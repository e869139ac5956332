#pragma once

#include <span>
#include <vector>

#include "core/image.hpp"
#include "core/span_mask.hpp"
#include "core/tally.hpp"
#include "core/thread_pool.hpp"

namespace txs::cpu {

/// As Device::tally, or Device::countValues. A null mask stands for the whole frame.
std::vector<Tallies> tally(ImageView image, std::span<const SpanMask* const> masks,
                           std::span<const double> fractions, ThreadPool& pool,
                           bool withValues = false);

} // namespace txs::cpu
