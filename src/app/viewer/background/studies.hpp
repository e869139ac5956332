#pragma once

#include <functional>

#include "engine/picture/stages.hpp"
#include "gl/device.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

/// The histogram of a frame or a mask, within `bounds`, whose statistics are known. Its range is
/// that of one channel, or with -1 of all. If a few stray
/// samples would squeeze the rest into a few bins, the range closes in on the rest. It counts for a
/// few milliseconds at a time, and throws Cancelled if `giveWay` says so in between.
HistogramResult countValues(device::Device& device, const engine::Processed& picture,
                            const device::Mask& mask, const Rect& bounds,
                            const Statistics& statistics, int channel,
                            const std::function<bool()>& giveWay);

// These two need devices that record into one timeline, and they empty it.

/// In the order of SumMethod, each with the time of a warm run.
std::vector<MethodResult> sumByEachMethod(device::Device& device, const engine::Processed& picture);

struct Race {
    engine::Processed rival{};
    double seconds = 0;
    double rivalSeconds = 0;
};

/// The request's recipe against its rival's chain, each with the time of a warm run.
Race raceChains(device::Device& own, device::Device& rivals, const Request& request);

} // namespace txs::viewer
