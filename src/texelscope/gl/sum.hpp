#pragma once

#include <vector>

#include "core/statistics.hpp"
#include "gl/device.hpp"
#include "gl/gpu_image.hpp"
#include "gl/pending.hpp"

namespace txs::gl {

/// One entry for each channel. Its stage is named "reduce METHOD", or "reduce" for the default.
/// Throws Error for `atomic` on an f32 image.
Pending<std::vector<ChannelSum>> sum(Device& device, const GpuImage& image,
                                     const SumOptions& options);

} // namespace txs::gl
