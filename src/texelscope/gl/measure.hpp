#pragma once

#include <cstdint>
#include <vector>

#include "core/statistics.hpp"
#include "gl/device.hpp"
#include "gl/gpu_image.hpp"
#include "gl/gpu_masks.hpp"
#include "gl/pending.hpp"

namespace txs::gl {

/// The whole frame, by compute-shader reduction.
Pending<Statistics> measure(Device& device, const GpuImage& image, Detail detail);

/// One result for each mask, in a few passes and one readback.
Pending<std::vector<Statistics>> measure(Device& device, const GpuImage& image,
                                         const GpuMasks& masks);

} // namespace txs::gl
