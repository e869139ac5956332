#pragma once

#include <span>
#include <string>

#include "core/filter_plan.hpp"

namespace txs::filters {

/// The filter's name, or a shader's file's. Where steps that are switched on share it, each has its
/// number among them, as in "gaussian (2)".
std::string stepName(std::span<const FilterStep> chain, std::size_t step);

/// Gives each plan a name of its own, which starts with its step's, as in "tophat part 1". None
/// holds a "+", which joins the names of plans that share a pass.
void nameApart(std::span<const FilterStep> chain, std::span<FilterPlan> plans);

} // namespace txs::filters
