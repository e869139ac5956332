#pragma once

#include "measures/findings.hpp"
#include "viewer/ui/figures.hpp"

namespace txs::viewer {

// What the tables of regions and of objects share. Names come first in each, and then these.

constexpr ImGuiTableFlags figureTableFlags =
    ImGuiTableFlags_Sortable | ImGuiTableFlags_SortTristate | ImGuiTableFlags_RowBg |
    ImGuiTableFlags_PadOuterX | ImGuiTableFlags_ScrollX | ImGuiTableFlags_ScrollY |
    ImGuiTableFlags_SizingFixedFit;

struct FigureColumn {
    const measures::Column* column = nullptr;
    std::size_t channel = 0;
    std::string title{};
    ui::Decimals decimals{};
};

/// A count is the same in each channel unless there are NaNs, so it is given once, for the first.
bool isByChannel(const measures::Column& column);
/// They point into `columns`. An area is headed by the square of `unit`.
std::vector<FigureColumn> figureColumns(const measures::Columns& columns, const ImageFormat& format,
                                        std::span<const ChannelLabel> labels,
                                        const std::string& unit);
void drawFigureHeaders(std::string_view first, std::span<const FigureColumn> columns);
std::string cellText(const measures::Cell& cell, const ui::Decimals& decimals);

} // namespace txs::viewer
