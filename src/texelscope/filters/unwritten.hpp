#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/filter_plan.hpp"
#include "core/span_mask.hpp"

// Pixels that a user's compute shader never wrote, as when its group count is rounded down.

namespace txs::filters {

/// For ShaderWatch::unwritten. 0 unless the plan is of a shader that owes every pixel.
float unwrittenMark(const FilterPlan& plan);
/// Of the floats that such a watch is given.
SpanMask unwrittenPixels(ImageView unrounded, float mark);
/// One line, about at least one pixel.
std::string describeUnwritten(const std::string& pass, const SpanMask& where);

/// Has a chain's shaders say which pixels they leave unwritten. That costs a run, so it is done on
/// the first frame of each of the first few sizes. Threads share it.
class UnwrittenWatch {
public:
    /// A run of the plans then gives any line to `notice`.
    void attach(std::span<FilterPlan> plans, const std::function<void(const std::string&)>& notice);

private:
    std::mutex mutex_;
    std::vector<Size> watched_;
};

} // namespace txs::filters
