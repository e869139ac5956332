#pragma once

#include <span>

#include "core/filter_plan.hpp"
#include "core/recipe.hpp"
#include "gpu/device.hpp"
#include "gpu/gpu_image.hpp"

namespace txs::gpu {

/// Runs the plans in turn without leaving the GPU. With none, the result shares the input.
/// A user's shader that does not compile is an Error of the form "FILE:LINE: cause".
GpuImage filter(Device& device, const GpuImage& image, std::span<const FilterPlan> plans,
                Stage stage);

} // namespace txs::gpu
