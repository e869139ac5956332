// What the filters that read a window share.

#pragma once

#include <vector>

#include "cpu/folds.hpp"
#include "filters/built_in.hpp"

namespace txs::filters {

/// A whole `radius` from 1.
Parameter radiusParameter(std::string help, int most, int sliderMost);

/// A step that reads that far, and treats alpha as any channel. Its output has the input's format.
FilterPlan planOverWindow(const Planning& step, int reach, cpu::AreaKernel kernel,
                          std::vector<ShaderPass> passes);

/// The first passes of a plan, which fold each square of that radius. The result is divided by
/// `divisor`, if it is a sum.
std::vector<ShaderPass> squarePasses(cpu::Fold::Kind kind, int radius, SampleType type,
                                     float divisor = 1);

} // namespace txs::filters
