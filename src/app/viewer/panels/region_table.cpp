#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/natural_order.hpp"
#include "io/strings.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

enum Column : std::uint8_t { EyeColumn, NameColumn, RuleColumn, PixelsColumn, FirstChannelColumn };

/// ImGui allows 64 columns. The details below the table list every channel.
constexpr int mostChannelColumns = 32;
constexpr std::array statisticNames{"Mean", "Sum", "Min", "Max", "Std dev"};

/// NaN where there is no figure yet, or no pixel.
double cellValue(const Results& results, document::RegionId id, int column, int statistic) {
    const RegionResult* result = results.find(id);
    const auto channel = static_cast<std::size_t>(std::max(column - FirstChannelColumn, 0));
    if (result == nullptr || !result->statistics || channel >= result->statistics->size()) {
        return NAN;
    }
    const ChannelStatistics& of = (*result->statistics)[channel];
    if (column == PixelsColumn) {
        return static_cast<double>(of.count);
    }
    const std::array values{of.mean(), of.sum(), of.min, of.max, of.stddev()};
    return of.count == 0 ? NAN : values.at(static_cast<std::size_t>(statistic));
}

/// Those of figures stand against the right edge, unless the sort's arrow does.
void drawHeaders() {
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    for (int column = 0; column < ImGui::TableGetColumnCount(); ++column) {
        ImGui::TableSetColumnIndex(column);
        const char* name = ImGui::TableGetColumnName(column);
        const bool right = column >= PixelsColumn && (ImGui::TableGetColumnFlags(column) &
                                                      ImGuiTableColumnFlags_IsSorted) == 0;
        const ImVec2 corner =
            ImGui::GetCursorScreenPos() + ImVec2(right ? ImGui::GetContentRegionAvail().x : 0, 0);
        ImGui::TableHeader(fmt::format("##{}", column).c_str());
        if (column != EyeColumn) {
            ui::drawText(*ImGui::GetWindowDrawList(), corner, {right ? 1.0F : 0.0F, 0}, name,
                         ui::color::dim);
        }
    }
}

struct RegionTable {
    Work& work;
    const Evaluation& live;
    Actions& actions;
    document::View& view;

    void draw();
    void setUpColumns(const Results& results, const ImageFormat& format, float width);
    void sortRows();
    void drawRow(std::size_t row, int channels);
    void click(std::size_t row);

    int statistic_ = 0;
    bool shortRules_ = false;
    /// Positions in the document, as sorted.
    std::vector<std::size_t> order_{};
    std::uint64_t sortedRevision_ = 0;
    std::weak_ptr<const Results> sortedResults_{};
    std::size_t anchorRow_ = 0;
    document::RegionId revealed_ = 0;
};

void RegionTable::setUpColumns(const Results& results, const ImageFormat& format, float width) {
    const int channels = std::min(format.channels, mostChannelColumns);
    const auto digits = [](std::size_t count) {
        return ui::measure(std::string(count, '0'), ui::Font::Mono).x + px(1);
    };
    std::uint64_t largest = 0;
    for (const RegionResult& region : results.regions) {
        largest = std::max(largest, region.statistics ? region.statistics->front().count : 0);
    }
    const std::size_t areaDigits = std::to_string(largest).size();
    const std::size_t levelDigits = format.type == SampleType::U8 ? 3 : 5;
    const float pixels = digits(std::max<std::size_t>(areaDigits, 6));
    const float figure = digits(statistic_ == 1 ? areaDigits + levelDigits
                                : channels == 1 || format.type == SampleType::F32 ? 8
                                                                                  : 5);
    const float padding = 2 * ImGui::GetStyle().CellPadding.x;
    const float spare =
        width - px(16) - pixels - static_cast<float>(channels) * (figure + padding) - 4 * padding;
    shortRules_ = spare < px(44) + px(72);
    const float rule = px(shortRules_ ? 26 : 44);
    ImGui::TableSetupScrollFreeze(2, 1);
    ImGui::TableSetupColumn("##shown", ImGuiTableColumnFlags_NoSort, px(16));
    ImGui::TableSetupColumn("Name", 0, std::max(px(56), spare - rule));
    ImGui::TableSetupColumn("Rule", 0, rule);
    ImGui::TableSetupColumn("Pixels", 0, pixels);
    for (int channel = 0; channel < channels; ++channel) {
        ImGui::TableSetupColumn(channels == 1
                                    ? statisticNames.at(static_cast<std::size_t>(statistic_))
                                    : channelName(format, channel).c_str(),
                                0, figure);
    }
    drawHeaders();
}

void RegionTable::sortRows() {
    ImGuiTableSortSpecs* specs = ImGui::TableGetSortSpecs();
    const std::vector<document::Item>& items = work.document().items;
    // Rows stay where they are during a drag, though their figures change.
    const bool stale =
        sortedRevision_ != work.editor.revision() || sortedResults_.lock() != live.results;
    if (order_.size() == items.size() && !specs->SpecsDirty && (!stale || work.tools.dragging())) {
        return;
    }
    specs->SpecsDirty = false;
    sortedRevision_ = work.editor.revision();
    sortedResults_ = live.results;
    order_.resize(items.size());
    std::iota(order_.begin(), order_.end(), 0);
    if (specs->SpecsCount == 0) {
        return;
    }
    const int column = specs->Specs->ColumnIndex;
    std::vector<double> keys;
    for (const document::Item& item : items) {
        const double key = column == RuleColumn
                               ? static_cast<double>(item.region->rule)
                               : cellValue(*live.results, item.id, column, statistic_);
        keys.push_back(std::isnan(key) ? -INFINITY : key);
    }
    const bool descending = specs->Specs->SortDirection == ImGuiSortDirection_Descending;
    std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
        if (descending) {
            std::swap(a, b);
        }
        return column == NameColumn
                   ? engine::naturalLess(items[a].region->name, items[b].region->name)
                   : keys[a] < keys[b];
    });
}

void RegionTable::click(std::size_t row) {
    const std::vector<document::Item>& items = work.document().items;
    if (ImGui::GetIO().KeyShift) {
        std::set<document::RegionId> range;
        for (std::size_t i = std::min(row, anchorRow_);
             i <= std::max(row, anchorRow_) && i < order_.size(); ++i) {
            range.insert(items[order_[i]].id);
        }
        work.editor.select(std::move(range));
        return;
    }
    anchorRow_ = row;
    if (ImGui::GetIO().KeyCtrl) {
        work.editor.toggleSelected(items[order_[row]].id);
    } else {
        work.editor.select({items[order_[row]].id});
    }
}

void RegionTable::drawRow(std::size_t row, int channels) {
    const document::Item item = work.document().items[order_[row]];
    const Region& region = *item.region;
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    if (ui::listRow(work.editor.isSelected(item.id))) {
        click(row);
    }
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0)) {
        view.frame(item.bounds);
    }
    if (ui::iconButton("shown", region.visible ? ui::Icon::Eye : ui::Icon::EyeShut, false,
                       ImGui::GetTextLineHeight())) {
        work.editor.change(item.id, [](Region& it) { it.visible = !it.visible; });
    }
    ui::tooltip("Hide or show it (O). A hidden region is still measured.");
    const ImU32 color = region.visible ? ui::color::text : ui::color::faint;
    ImGui::TableNextColumn();
    ui::swatch(ui::rgb(item.color()));
    ImGui::SameLine(0, px(4));
    ui::text(ui::fitted(region.name, ImGui::GetContentRegionAvail().x, ui::Font::Small), color,
             ui::Font::Small);
    ui::tooltip(region.name);
    ImGui::TableNextColumn();
    ui::text(!shortRules_                      ? toString(region.rule)
             : region.rule == FillRule::OpenCv ? "cv"
             : region.rule == FillRule::Coco   ? "coco"
                                               : "ctr",
             ui::color::dim, ui::Font::Small);
    ui::tooltip(toString(region.rule));
    for (int column = PixelsColumn; column < FirstChannelColumn + channels; ++column) {
        ImGui::TableNextColumn();
        ui::figure(
            ui::brief(cellValue(*live.results, item.id, column, statistic_), channels == 1 ? 6 : 4),
            color);
    }
}

void RegionTable::draw() {
    const std::size_t count = work.document().items.size();
    if (count == 0) {
        ui::paragraph("No regions yet. Press P and click on the image to draw one.");
        commandButton(actions, "Import regions…", nullptr, ImGui::GetContentRegionAvail().x);
        return;
    }
    ImGui::AlignTextToFramePadding();
    ui::text(io::counted(count, "region"), ui::color::dim);
    ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - px(104));
    ImGui::SetNextItemWidth(px(104));
    if (ImGui::Combo("##statistic", &statistic_, statisticNames.data(),
                     static_cast<int>(statisticNames.size()))) {
        order_.clear();
    }
    ui::tooltip("The statistic that the table shows for each channel");

    const ImageFormat format =
        live.results->processed ? live.results->processed->format : ImageFormat{};
    const int channels = std::min(format.channels, mostChannelColumns);
    const float rowHeight = ImGui::GetTextLineHeight() + 2 * px(3);
    const float height =
        std::min(std::round(0.38F * ImGui::GetWindowHeight()),
                 rowHeight * static_cast<float>(std::max<std::size_t>(count, 3) + 1) + px(12));
    const float fullHeight = rowHeight * static_cast<float>(count + 1);
    const float width = ImGui::GetContentRegionAvail().x -
                        (fullHeight > height ? ImGui::GetStyle().ScrollbarSize : 0);
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(3), px(3)});
    if (ImGui::BeginTable("regions", FirstChannelColumn + channels,
                          ImGuiTableFlags_Sortable | ImGuiTableFlags_SortTristate |
                              ImGuiTableFlags_RowBg | ImGuiTableFlags_ScrollX |
                              ImGuiTableFlags_ScrollY | ImGuiTableFlags_SizingFixedFit,
                          {0, height})) {
        {
            const ui::WithFont small(ui::Font::Small);
            setUpColumns(*live.results, format, width);
        }
        sortRows();
        const document::Item* selected = work.editor.selected();
        if (selected != nullptr && std::exchange(revealed_, selected->id) != selected->id) {
            const auto index = static_cast<std::size_t>(selected - work.document().items.data());
            const auto row = std::find(order_.begin(), order_.end(), index) - order_.begin();
            ui::revealRow(static_cast<std::size_t>(row), rowHeight, rowHeight + px(10));
        }
        ui::visibleRows(count, [&](std::size_t row) { drawRow(row, channels); });
        ImGui::EndTable();
    }
    ImGui::PopStyleVar();
}

} // namespace

Panel regionTable(Work& work, const Evaluation& live, Actions& actions, document::View& view) {
    return panelOf(RegionTable{work, live, actions, view});
}

} // namespace txs::viewer
