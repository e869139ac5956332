#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cpu/dispatch.hpp"
#include "cpu/step.hpp"
#include "cpu/window_filter.hpp"
#include "filters/planning.hpp"
#include "filters/wide_samples.hpp"

namespace txs::filters {

/// One pass of shaders/filter/NAME.glsl, or the CPU's kernel. Its output has the input's format.
/// The kernel gets the pass's parameters, unless it has its own.
FilterPlan onePass(const Planning& step, cpu::Step kernel, std::vector<float> parameters = {});

/// Likewise, reading that far around each pixel, which is `constant(0)`.
FilterPlan windowPlan(const Planning& step, int radius, cpu::AreaKernel kernel);

/// The `sigma` of the Gaussian blur.
Parameter sigmaParameter();

/// From the centre out to 3 sigma. With their mirror images they sum to 1.
std::vector<double> gaussianWeights(double sigma);

/// The Gaussian blur or, with an amount, the input plus that much of what the blur takes away.
FilterPlan blurPlan(const Planning& step, std::optional<float> amount);

} // namespace txs::filters
