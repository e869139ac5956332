#pragma once

#include <span>
#include <vector>

#include "core/span_mask.hpp"
#include "core/thread_pool.hpp"
#include "device/runs.hpp"

namespace txs::cpu {

/// As Device::runs.
std::vector<SpanMask> runsOf(std::span<const ImageView> masks, const device::RunQuery& query,
                             ThreadPool& pool);

} // namespace txs::cpu
