#pragma once

#include <span>

#include "core/filter_plan.hpp"
#include "core/recipe.hpp"
#include "gl/device.hpp"
#include "gl/gpu_image.hpp"

namespace txs::gl {

/// Runs the plans in turn without leaving the GPU. With none, the result shares the input.
/// A user's shader that does not compile is an Error of the form "FILE:LINE: cause".
GpuImage filter(Device& device, const GpuImage& image, std::span<const FilterPlan> plans,
                Stage stage);

} // namespace txs::gl
