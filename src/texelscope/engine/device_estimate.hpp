#pragma once

#include <span>

#include "core/filter_plan.hpp"

namespace txs::engine {

struct DeviceEstimate {
    double cpuSeconds = 0;
    double glSeconds = 0;
};

/// Rough times for filtering `frames` frames on `threads` cores and on a hardware GPU, with its
/// start-up and transfers. Nothing is timed, so one job always gets one device, and one result.
DeviceEstimate estimateDevices(const ImageFormat& format, double frames,
                               std::span<const FilterPlan> plans, bool download, int threads);

} // namespace txs::engine
