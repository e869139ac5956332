#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cpu/dispatch.hpp"
#include "cpu/point_filter.hpp"
#include "cpu/window_filter.hpp"
#include "filters/definition.hpp"

namespace txs::filters {

/// Both devices compute with this float, so they start from the same bits.
float floatValue(const FilterStep& step, const std::string& key);

/// One pass of shaders/filter/NAME.glsl, or the kernel, with the same parameters.
FilterPlan pointPlan(const FilterStep& step, const ImageFormat& output,
                     void (*kernel)(const cpu::Run&), std::vector<float> parameters = {});

/// One pass of shaders/filter/NAME.glsl with RADIUS defined, or the kernel.
FilterPlan windowPlan(const FilterStep& step, const ImageFormat& output, cpu::WindowKernel kernel);

/// The `sigma` of the Gaussian blur.
Parameter sigmaParameter();

/// The Gaussian blur or, with an amount, the input plus that much of what the blur takes away.
FilterPlan blurPlan(const FilterStep& step, const ImageFormat& input, std::optional<float> amount);

} // namespace txs::filters
