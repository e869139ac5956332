#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/filter_plan.hpp"
#include "filters/definition.hpp"

namespace txs::filters {

/// Every filter, `shader` included.
std::span<const Definition> catalogue();

/// Throws UsageError, listing the names.
const Definition& find(std::string_view name);

/// The step's parameters. For `shader` they are the uniforms of its source.
std::vector<Parameter> parametersOf(const FilterStep& step);

/// Throws UsageError for an unknown filter or parameter, or a value that is wrong or lacking.
void validate(const FilterStep& step);
void validate(const Definition& definition, const FilterStep& step);
/// Likewise for each step that is switched on, and for steps that cannot be limited to regions.
void validate(const Recipe& recipe);

/// The end of a message, such as "write, say, gaussian:sigma=2".
std::string howToWrite(const Definition& definition);

/// The first that is switched on and moves pixels, or null.
const FilterStep* firstThatMoves(const FilterChain& chain);

/// With that image for each step that reads the previous frame. Null stands for the frame itself.
FilterChain withPrevious(FilterChain chain, const std::shared_ptr<const StepImage>& previous);

/// The plans of the steps that are switched on, each for the format that the one before it leaves.
/// With `boolean`, the input's u8 samples were stored as true and false.
std::vector<FilterPlan> plan(const FilterChain& chain, const ImageFormat& input,
                             bool boolean = false);

RecipePlan planRecipe(const Recipe& recipe, const ImageFormat& input, bool boolean = false);

} // namespace txs::filters
