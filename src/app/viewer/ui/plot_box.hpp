#pragma once

#include <span>
#include <string>

#include "document/series.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer::ui {

struct Tick {
    double at = 0;
    std::string label{};
};

/// Where a plot lies in the current window, and the ranges that it shows.
struct PlotBox {
    ImVec2 from{};
    ImVec2 to{};
    document::Interval along{};
    document::Interval values{};

    [[nodiscard]] ImVec2 place(double at, double value) const;
    /// A whole pixel.
    [[nodiscard]] float column(double at) const;

    /// The grid, with labels below and to the left. The values get so many digits.
    void drawAxes(std::span<const Tick> ticks, int digits) const;
    /// An upright line, if that place is in view.
    void mark(double at, ImU32 color) const;
};

} // namespace txs::viewer::ui
