#pragma once

#include "filters/built_in.hpp"

// What the filters that move pixels share.

namespace txs::filters {

/// A width or a height, which may be left out.
Parameter sideParameter(const char* name, const char* help);

/// Throws Error if a result of that size would be past the limits.
Size checkedSize(const Planning& step, double width, double height);

/// `value`, for what lies past the frame.
Parameter paddingParameter();
/// That as one pixel. Alpha is a channel like any other, so by default it is transparent.
std::shared_ptr<const Image> paddingOf(const Planning& step);
/// Its samples follow the parameters, with room for a GPU to read four at a time.
void appendPadding(std::vector<float>& parameters, const Image& pixel);

FilterPlan movingPlan(const Planning& step, Size size, const Transform& moves,
                      cpu::AreaKernel kernel, decltype(FilterPlan::passesOn) passesOn);

} // namespace txs::filters
