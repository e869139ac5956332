#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "filters/definition.hpp"

namespace txs::filters {

/// Every filter, `shader` included.
std::span<const Definition> catalogue();

/// Throws UsageError, listing the names.
const Definition& find(std::string_view name);

/// The step's parameters. For `shader` they are the uniforms of its source.
std::vector<Parameter> parametersOf(const FilterStep& step);

/// Throws UsageError for an unknown filter or parameter, or a value out of range.
void validate(const FilterStep& step);

/// One plan for each enabled step, each for the format that the one before it leaves.
std::vector<FilterPlan> plan(const FilterChain& chain, const ImageFormat& input);

RecipePlan planRecipe(const Recipe& recipe, const ImageFormat& input);

} // namespace txs::filters
