#pragma once

#include <span>
#include <vector>

#include "viewer/ui/widgets.hpp"

namespace txs::viewer::ui {

/// Counts in equal bins, from the left of a plot to its right.
struct Bars {
    std::vector<double> counts{};
    ImU32 color = 0;
};

/// An empty plot of that size, which is the last item and takes the mouse.
void beginBars(const char* id, ImVec2 size);
/// Over the last item, and over one another, to one scale.
void drawBars(std::span<const Bars> all, bool logarithmic);
/// A line below the last item, with a label at each end.
void labelEnds(double low, double high);

} // namespace txs::viewer::ui
