#include "viewer/ui/figures.hpp"

#include <algorithm>
#include <numeric>

namespace txs::viewer::ui {
namespace {

float nameWidth(const Figures::Row& row) {
    return measure(row.name, Font::Small).x + (row.swatch != 0 ? px(14) : 0);
}

/// Each with the gap before it.
std::vector<float> columnWidths(const Figures& figures) {
    std::vector<float> widths;
    for (const std::string& header : figures.headers) {
        float width = measure(header, Font::Small).x;
        for (const Figures::Row& row : figures.rows) {
            if (widths.size() < row.cells.size()) {
                width = std::max(width, measure(row.cells[widths.size()].text, Font::Mono).x);
            }
        }
        widths.push_back(std::ceil(width) + px(12));
    }
    return widths;
}

/// What a name needs besides the blank start of the cell after it, whose column is `width` wide.
float nameNeed(const Figures::Row& row, std::size_t cell, float width) {
    const float text = cell < row.cells.size() ? measure(row.cells[cell].text, Font::Mono).x : 0;
    return nameWidth(row) - std::max(0.0F, width - px(12) - std::ceil(text));
}

/// `widths` are those of the cells from `first` on, which end at the right edge.
void drawFigureRow(const Figures::Row& row, std::size_t first, std::span<const float> widths,
                   bool striped, Font font) {
    const float room = ImGui::GetContentRegionAvail().x;
    const float line = measure("", Font::Small).y + px(4);
    const float cells = std::accumulate(widths.begin(), widths.end(), px(8));
    const bool ownLine = nameNeed(row, first, widths.front()) + cells > room;
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 end = at + ImVec2(room, ownLine ? 2 * line - px(2) : line);
    ImGui::Dummy(end - at);
    if (!ImGui::IsItemVisible()) {
        return;
    }
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (striped || row.selected) {
        list.AddRectFilled(
            at, end, ImGui::GetColorU32(row.selected ? ImGuiCol_Header : ImGuiCol_TableRowBgAlt));
    }
    ImVec2 name = at + ImVec2(px(4), px(2));
    if (row.swatch != 0) {
        list.AddRectFilled(name + ImVec2(0, px(3)), name + ImVec2(px(9), px(12)), row.swatch,
                           px(2));
        name.x += px(14);
    }
    const std::string shown = fitted(row.name, end.x - px(4) - name.x, Font::Small);
    drawText(list, name, {0, 0}, shown, color::dim);
    std::string_view tip = row.tip.empty() && shown != row.name ? row.name : row.tip;
    ImVec2 corner(end.x - cells + px(4), end.y - line);
    for (std::size_t i = 0; i < widths.size() && first + i < row.cells.size(); ++i) {
        const Figures::Cell& cell = row.cells[first + i];
        if (!cell.tip.empty() &&
            ImGui::IsMouseHoveringRect(corner, corner + ImVec2(widths[i], line))) {
            tip = cell.tip;
        }
        corner.x += widths[i];
        drawText(list, corner + ImVec2(0, px(2)), {1, 0}, cell.text, cell.color, font);
    }
    tooltip(tip);
}

} // namespace

void Decimals::note(double value) {
    if (std::isfinite(value)) {
        largest_ = std::max(largest_, std::abs(value));
        whole_ = whole_ && value == std::floor(value);
    }
}

std::string Decimals::text(double value) const {
    if (whole_ || !std::isfinite(value) || largest_ < 1e-3 || largest_ >= 1e15) {
        return brief(value, digits_);
    }
    const int places =
        std::max(0, digits_ - 1 - static_cast<int>(std::floor(std::log10(largest_))));
    return value == 0 || std::abs(value) * std::pow(10, places) >= 1
               ? fmt::format("{:.{}f}", value, places)
               : brief(value, 2);
}

std::size_t columnsPerBlock(std::span<const float> widths, float room) {
    if (widths.empty() || std::accumulate(widths.begin(), widths.end(), 0.0F) <= room) {
        return widths.size();
    }
    const auto most = static_cast<std::size_t>(std::max(1.0F, room / std::ranges::max(widths)));
    const std::size_t blocks = (widths.size() + most - 1) / most;
    return (widths.size() + blocks - 1) / blocks;
}

std::optional<std::size_t> drawFigures(const Figures& figures) {
    std::vector<float> widths = columnWidths(figures);
    Figures::Row head{figures.title};
    for (const std::string& header : figures.headers) {
        head.cells.push_back({header, color::dim});
    }
    if (widths.empty()) {
        return std::nullopt;
    }
    float names = nameNeed(head, 0, widths.front());
    for (const Figures::Row& row : figures.rows) {
        names = std::max(names, nameNeed(row, 0, widths.front()));
    }
    const float room = ImGui::GetContentRegionAvail().x - px(8);
    const std::size_t step = columnsPerBlock(widths, names < room / 4 ? room - names : room);
    if (step < widths.size()) {
        std::ranges::fill(widths, std::ranges::max(widths));
    }
    const std::span<const float> block = std::span(widths).first(step);
    const float spare = room - std::accumulate(block.begin(), block.end(), names);
    for (float& width : widths) {
        width += std::floor(std::clamp(spare / static_cast<float>(step), 0.0F, px(24)));
    }
    std::optional<std::size_t> clicked;
    ImGui::BeginGroup();
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    for (std::size_t first = 0; first < widths.size(); first += step) {
        ImGui::Dummy({0, first > 0 ? px(6) : 0});
        drawFigureRow(head, first, block, false, Font::Small);
        bool striped = true;
        for (const Figures::Row& row : figures.rows) {
            drawFigureRow(row, first, block, striped, Font::Mono);
            if (ImGui::IsItemClicked()) {
                clicked = static_cast<std::size_t>(&row - figures.rows.data());
            }
            striped = !striped;
        }
    }
    ImGui::PopStyleVar();
    ImGui::EndGroup();
    return clicked;
}

} // namespace txs::viewer::ui
