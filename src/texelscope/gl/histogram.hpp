#pragma once

#include <cstdint>
#include <vector>

#include "gl/device.hpp"
#include "gl/gpu_image.hpp"
#include "gl/gpu_masks.hpp"
#include "gl/pending.hpp"

namespace txs::gl {

inline constexpr int histogramBins = 256;

/// For each channel, the counts of `histogramBins` equal bins.
using Histogram = std::vector<std::vector<std::uint32_t>>;

/// Over [low, high), of the whole frame or inside `mask`. Values beyond the range count in the
/// end bins, and NaN in none.
Pending<Histogram> histogram(Device& device, const GpuImage& image, const RegionMask* mask,
                             double low, double high);

} // namespace txs::gl
