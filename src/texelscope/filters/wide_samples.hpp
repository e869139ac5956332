#pragma once

#include <functional>
#include <span>

#include "core/filter_plan.hpp"

namespace txs::filters {

/// Changes some colour samples. `others` has those that lie against them in a further input, if
/// any.
using ChangeDoubles =
    std::function<void(std::span<double> samples, std::span<const double> others)>;

/// A step for inputs that are not all of kernel types, which only the CPU runs. It gives the first
/// one's `kernelType`. With no `change`, values stay. Alpha passes through.
FilterPlan planInDoubles(std::vector<StepInput> inputs, ChangeDoubles change = {});

} // namespace txs::filters
