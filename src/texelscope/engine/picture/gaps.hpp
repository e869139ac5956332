#pragma once

#include <span>

#include "core/filter_plan.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

/// Those of the picture, and its NaNs if the chain could lose them.
MissingSamples gapsBefore(const Picture& picture, const RecipePlan& recipe);

/// The missing samples of a chain's result: each that may have read one, of the chain's input or of
/// a further image.
MissingSamples gapsAfter(std::span<const FilterPlan> steps, const MissingSamples& before);

/// Tells each step that depends on figures of its input which samples are missing there.
RecipePlan leavingOut(RecipePlan recipe, const MissingSamples& before);

} // namespace txs::engine
