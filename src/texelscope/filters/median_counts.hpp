#pragma once

#include <vector>

#include "core/filter_plan.hpp"
#include "cpu/step.hpp"

namespace txs::filters {

/// The median of a square window of any radius up to 100, at a cost that hardly depends on it.
cpu::AreaKernel medianByCounts(int radius);

/// The same on a GPU, with a pass for each byte of a sample.
std::vector<ShaderPass> medianPasses(SampleType type, int radius);

} // namespace txs::filters
