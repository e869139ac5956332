#pragma once

#include <span>
#include <vector>

#include "document/series.hpp"

namespace txs::document {

struct PlotLine {
    const Series* series = nullptr;
    /// 0xRRGGBB.
    std::uint32_t color = 0;
    float opacity = 1;
    bool operator==(const PlotLine&) const = default;
};

struct PlotAxes {
    Interval frames{};
    Interval values{};
    Size size{};
    bool operator==(const PlotAxes&) const = default;
};

/// Draws the lines in order, as 0xAARRGGBB rows from the top, over `background`. Each column is
/// one upright run, so the cost follows the plot's size and not the number of frames.
std::vector<std::uint32_t> paintPlot(std::span<const PlotLine> lines, const PlotAxes& axes,
                                     float thickness, std::uint32_t background);

/// The frame of the point that is nearest to a place on the plot, so that a click on a spike
/// finds its very frame. With no point close by, the frame at that column.
std::size_t frameNear(std::span<const PlotLine> lines, const PlotAxes& axes, Point at,
                      double reach);

} // namespace txs::document
