#include "viewer/panels/figure_columns.hpp"

#include <algorithm>

#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {

bool isByChannel(const measures::Column& column) {
    return column.scope() == measures::Scope::Channel && column.name != "count";
}

std::vector<FigureColumn> figureColumns(const measures::Columns& columns, const ImageFormat& format,
                                        std::span<const ChannelLabel> labels,
                                        const std::string& unit) {
    // ImGui allows 64 columns.
    constexpr std::size_t mostColumns = 60;
    // Where only one figure goes by channel, the channels' names alone head it, to save room.
    const bool alone = std::ranges::count_if(columns.each(), isByChannel) == 1;
    std::vector<FigureColumn> all;
    for (const measures::Column& column : columns.each()) {
        if (!isByChannel(column) || format.channels == 1) {
            all.push_back(
                {&column, 0,
                 column.name == "area" && !unit.empty() ? unit + "²" : columnTitle(column.name)});
            continue;
        }
        for (int channel = 0; channel < format.channels; ++channel) {
            all.push_back(
                {&column, static_cast<std::size_t>(channel),
                 (alone ? "" : column.name + ' ') + ui::fitted(channelName(format, channel, labels),
                                                               ui::px(70), ui::Font::Small)});
        }
    }
    all.resize(std::min(all.size(), mostColumns));
    return all;
}

void drawFigureHeaders(std::string_view first, std::span<const FigureColumn> columns) {
    const ui::WithFont small(ui::Font::Small);
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    for (int index = 0; index < ImGui::TableGetColumnCount(); ++index) {
        ImGui::TableSetColumnIndex(index);
        // A figure's heading stands against the right edge, unless the sort's arrow does.
        const bool right =
            index > 0 && (ImGui::TableGetColumnFlags(index) & ImGuiTableColumnFlags_IsSorted) == 0;
        const ImVec2 corner =
            ImGui::GetCursorScreenPos() + ImVec2(right ? ImGui::GetContentRegionAvail().x : 0, 0);
        ImGui::TableHeader(fmt::format("##{}", index).c_str());
        const FigureColumn* figure =
            index > 0 ? &columns[static_cast<std::size_t>(index - 1)] : nullptr;
        ui::drawText(*ImGui::GetWindowDrawList(), corner, {right ? 1.0F : 0.0F, 0},
                     figure != nullptr ? figure->title : first, ui::color::dim);
        ui::tooltip(figure != nullptr ? figure->column->name + ": " +
                                            std::string(figure->column->definition->help)
                                      : "");
    }
}

std::string cellText(const measures::Cell& cell, const ui::Decimals& decimals) {
    const auto* words = std::get_if<std::string_view>(&cell);
    if (const auto* whole = std::get_if<__int128_t>(&cell);
        whole != nullptr && !Number::ofWhole(*whole).fitsDouble()) {
        return toString(Number::ofWhole(*whole));
    }
    return words != nullptr ? std::string(*words) : decimals.text(measures::toNumber(cell));
}

} // namespace txs::viewer
