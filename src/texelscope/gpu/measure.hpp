#pragma once

#include <cstdint>
#include <vector>

#include "core/statistics.hpp"
#include "gpu/device.hpp"
#include "gpu/gpu_image.hpp"
#include "gpu/gpu_masks.hpp"
#include "gpu/pending.hpp"

namespace txs::gpu {

/// The whole frame, by compute-shader reduction.
Pending<Statistics> measure(Device& device, const GpuImage& image, Detail detail);

/// One result for each mask, in a few passes and one readback.
Pending<std::vector<Statistics>> measure(Device& device, const GpuImage& image,
                                         const GpuMasks& masks);

} // namespace txs::gpu
