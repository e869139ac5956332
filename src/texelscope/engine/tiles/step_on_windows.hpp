#pragma once

#include "core/filter_plan.hpp"

namespace txs::engine {

/// A step of whole frames, as one that makes a window of its output from a window of its first
/// input. The two are the same unless it moves pixels, and the input's then holds what the output's
/// needs. Its inputs still name those of the whole. `onHost` saves making its passes.
FilterPlan stepOnWindows(const FilterPlan& step, const Rect& input, const Rect& output,
                         bool onHost);

} // namespace txs::engine
