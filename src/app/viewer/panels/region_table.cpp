#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "engine/inputs/natural_order.hpp"
#include "io/strings.hpp"
#include "viewer/panels/figure_columns.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/long_list.hpp"

namespace txs::viewer {
namespace {

using ui::px;

enum FixedColumn : std::uint8_t { NameColumn, FirstFigureColumn };

/// Of the first column. The figures scroll past it if they have no room.
constexpr float leastNameWidth = 40;
constexpr float mostNameWidth = 70;
/// On each side of a cell.
constexpr float cellPadding = 4;

/// Each one's place in the natural order of the names. Many cells share a few.
std::vector<double> nameRanks(const document::ItemList& items) {
    std::unordered_map<std::string_view, std::size_t> places;
    std::vector<std::string_view> names;
    std::vector<double> ranks;
    for (const document::Item& item : items) {
        const auto [place, added] = places.try_emplace(item.region->name, names.size());
        if (added) {
            names.push_back(place->first);
        }
        ranks.push_back(static_cast<double>(place->second));
    }
    std::vector<double> rankOfName(names.size());
    double rank = 0;
    for (const std::uint32_t place : engine::naturalOrder(names)) {
        rankOfName[place] = ++rank;
    }
    for (double& each : ranks) {
        each = rankOfName[static_cast<std::size_t>(each)];
    }
    return ranks;
}

/// Differs, all but surely, if their names or their order do. It is far quicker than sorting.
std::size_t hashOfNames(const document::ItemList& items) {
    std::size_t hash = 0;
    for (const document::Item& item : items) {
        hash = hash * 0x9E3779B97F4A7C15 + std::hash<std::string>()(item.region->name);
    }
    return hash;
}

struct RegionTable {
    Work& work;
    const Evaluation& live;
    std::vector<std::string>& chosen;
    Actions& actions;
    document::View& view;

    void draw();
    void drawHeading();
    void takeSample();
    void fitFigures();
    [[nodiscard]] float spareWidth(float width);
    void fitNames(float width);
    [[nodiscard]] static float mostHeight();
    void setUpColumns(float width);
    void sortRows();
    [[nodiscard]] const document::Item& itemIn(std::size_t row) const;
    [[nodiscard]] static float rowHeight();
    void drawName(const document::Item& item, ImU32 color) const;
    void drawRow(std::size_t row);
    void click(std::size_t row);

    std::string typed_{};
    /// They point into the results of this layout.
    std::vector<FigureColumn> figures_{};
    /// Each one's width, which only grows while the columns stay, so that a drag moves nothing.
    std::map<std::string, float> widths_{};
    /// Of the results that the widths were last shrunk for.
    ImageFormat fittedFormat_{};
    /// What the names get even if the figures must then scroll.
    float nameWidth_ = 0;
    /// The regions' rules differ, and there is room to show them.
    bool rules_ = false;
    /// Before each figure, out of what the names leave.
    float gap_ = 0;
    /// They stand for the rest in the columns' widths.
    std::vector<document::Item> sample_{};
    /// Positions in the document, as sorted. Empty while it is not.
    std::vector<std::size_t> order_{};
    std::uint64_t sortedRevision_ = 0;
    std::size_t sortedNames_ = 0;
    std::weak_ptr<const Results> sortedResults_{};
    ui::LongList rows_{};
    std::size_t anchorRow_ = 0;
    document::RegionId revealed_ = 0;
};

void RegionTable::drawHeading() {
    const float full = ImGui::GetContentRegionAvail().x;
    ImGui::AlignTextToFramePadding();
    ui::text(io::counted(work.document().items.size(), "region"), ui::color::dim);
    const float counted = std::max(px(104), ImGui::GetItemRectSize().x + px(6));
    if (chooseColumns(chosen, chosen, true, typed_, std::min(px(190), full - counted))) {
        widths_.clear();
    }
    ui::tooltip("The table's figures. Only what they need is computed.");
}

void RegionTable::takeSample() {
    constexpr std::size_t sampled = 200;
    const document::ItemList& items = work.document().items;
    std::copy_n(items.begin(), std::min(items.size(), sampled), std::back_inserter(sample_));
    if (items.size() > sampled) {
        // The last has the longest number.
        sample_.push_back(items[items.size() - 1]);
        for (const document::RegionId id : work.listing.rows) {
            if (const document::Item* item = items.find(id)) {
                sample_.push_back(*item);
            }
        }
    }
}

void RegionTable::fitFigures() {
    const Results& results = *live.results;
    const ImageFormat format = results.processed ? results.processed->format : ImageFormat{};
    if (std::exchange(fittedFormat_, format) != format) {
        widths_.clear();
    }
    figures_ = figureColumns(results.columns, format,
                             results.frame ? std::span(results.frame->labels())
                                           : std::span<const ChannelLabel>(),
                             results.place.pixel.unit);
    std::map<std::string, ui::Decimals> decimals;
    // Colours share a scale, which other channels need not.
    const auto scaleOf = [&](const FigureColumn& figure) -> const std::string& {
        return format.dataChannels ? figure.title : figure.column->name;
    };
    for (const FigureColumn& figure : figures_) {
        const int digits = format.channels > 1 && isByChannel(*figure.column) ? 4 : 5;
        ui::Decimals& shared = decimals.try_emplace(scaleOf(figure), digits).first->second;
        for (const document::Item& item : sample_) {
            shared.note(measures::toNumber(results.cell(item.id, *figure.column, figure.channel)));
        }
    }
    for (FigureColumn& figure : figures_) {
        figure.decimals = decimals.at(scaleOf(figure));
        float& own = widths_[figure.title];
        own = std::max({own, ui::measure("00000", ui::Font::Mono).x,
                        ui::measure(figure.title, ui::Font::Small).x});
    }
}

/// What the figures leave for the names' column.
float RegionTable::spareWidth(float width) {
    const float padding = 2 * px(cellPadding);
    float spare = width - padding - px(2);
    for (const FigureColumn& figure : figures_) {
        spare -= std::ceil(widths_[figure.title]) + padding;
    }
    return spare;
}

void RegionTable::fitNames(float width) {
    const auto longest = std::ranges::max_element(
        sample_, {}, [](const document::Item& it) { return it.region->name.size(); });
    const float wanted = px(18) + ui::measure(longest->region->name, ui::Font::Small).x;
    nameWidth_ = std::clamp(wanted, px(leastNameWidth), px(mostNameWidth));
    // A few pixels more are not worth a scroll bar.
    if (const float spare = spareWidth(width); spare >= nameWidth_ - px(14)) {
        nameWidth_ = std::min(nameWidth_, spare);
    }
    const document::Census& census = work.document().items.census();
    const auto isAnother = [&](FillRule other) {
        const auto place = static_cast<std::size_t>(other);
        return other != longest->region->rule && census.boxes[place] + census.others[place] > 0;
    };
    const float rule = ui::measure("  opencv", ui::Font::Small).x;
    const float left = spareWidth(width) - wanted;
    rules_ = left > rule && std::ranges::any_of(everyFillRule, isAnother);
    const auto figures = static_cast<float>(std::max<std::size_t>(figures_.size(), 1));
    gap_ = std::floor(std::clamp((left - (rules_ ? rule : 0)) / figures, 0.0F, px(16)));
}

float RegionTable::rowHeight() {
    return ImGui::GetTextLineHeight() + 2 * px(3);
}

/// It leaves room for the details below it, and does not change with the selection, which would
/// move the rows under the pointer.
float RegionTable::mostHeight() {
    constexpr float detailsHeight = 250;
    return std::max(px(130), ImGui::GetWindowHeight() - ImGui::GetCursorPosY() - px(detailsHeight));
}

void RegionTable::setUpColumns(float width) {
    ImGui::TableSetupScrollFreeze(1, 1);
    ImGui::TableSetupColumn(
        "name", 0,
        std::max(nameWidth_, spareWidth(width) - gap_ * static_cast<float>(figures_.size())));
    for (const FigureColumn& figure : figures_) {
        ImGui::TableSetupColumn(figure.title.c_str(), 0, std::ceil(widths_[figure.title]) + gap_);
    }
    drawFigureHeaders(rules_ ? "name and rule" : "name", figures_);
}

void RegionTable::sortRows() {
    ImGuiTableSortSpecs* specs = ImGui::TableGetSortSpecs();
    const document::ItemList& items = work.document().items;
    work.listing.byFigure = specs->SpecsCount > 0 && specs->Specs->ColumnIndex != NameColumn;
    if (specs->SpecsCount == 0) {
        order_ = {};
        return;
    }
    // Rows stay where they are during a drag, though their figures change.
    const bool stale = sortedRevision_ != work.editor.revision() ||
                       (work.listing.byFigure && sortedResults_.lock() != live.results);
    if (order_.size() == items.size() && !specs->SpecsDirty && (!stale || work.tools.dragging())) {
        return;
    }
    sortedRevision_ = work.editor.revision();
    sortedResults_ = live.results;
    const std::size_t names = work.listing.byFigure ? 0 : hashOfNames(items);
    const bool sameNames = std::exchange(sortedNames_, names) == names && !work.listing.byFigure;
    if (!std::exchange(specs->SpecsDirty, false) && sameNames && order_.size() == items.size()) {
        return;
    }
    order_.resize(items.size());
    std::iota(order_.begin(), order_.end(), 0);
    const int column = specs->Specs->ColumnIndex;
    std::vector<double> keys;
    if (column == NameColumn) {
        keys = nameRanks(items);
    } else {
        const FigureColumn& by = figures_.at(static_cast<std::size_t>(column - FirstFigureColumn));
        for (const document::Item& item : items) {
            const double key =
                measures::toNumber(live.results->cell(item.id, *by.column, by.channel));
            keys.push_back(std::isnan(key) ? -INFINITY : key);
        }
    }
    const double sign = specs->Specs->SortDirection == ImGuiSortDirection_Descending ? -1 : 1;
    std::ranges::stable_sort(order_, {}, [&](std::size_t place) { return sign * keys[place]; });
}

const document::Item& RegionTable::itemIn(std::size_t row) const {
    return work.document().items[order_.empty() ? row : order_[row]];
}

void RegionTable::click(std::size_t row) {
    if (ImGui::GetIO().KeyShift) {
        std::set<document::RegionId> range;
        for (std::size_t i = std::min(row, anchorRow_);
             i <= std::max(row, anchorRow_) && i < work.document().items.size(); ++i) {
            range.insert(itemIn(i).id);
        }
        work.editor.select(std::move(range));
        return;
    }
    anchorRow_ = row;
    if (ImGui::GetIO().KeyCtrl) {
        work.editor.toggleSelected(itemIn(row).id);
    } else {
        work.editor.select({itemIn(row).id});
    }
}

void RegionTable::drawName(const document::Item& item, ImU32 color) const {
    const Region& region = *item.region;
    const std::string_view rule = rules_ ? toString(region.rule) : "";
    const ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2(0, px(1));
    const float line = ImGui::GetTextLineHeight();
    const float cell = ImGui::GetContentRegionAvail().x;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    ui::drawText(list, at + ImVec2(cell, 0), {1, 0}, rule, ui::color::dim);
    const float end = at.x + cell - ui::measure(rule, ui::Font::Small).x + px(1);
    ui::drawText(list, at, {0, 0}, ui::fitted(region.name, end - at.x, ui::Font::Small), color);
    ImGui::Dummy({std::max(0.0F, ImGui::GetContentRegionAvail().x), line});
    ui::tooltip(region.name + (region.processed ? "" : "\nIt is only measured."));
}

void RegionTable::drawRow(std::size_t row) {
    const document::Item item = itemIn(row);
    work.listing.rows.push_back(item.id);
    const Region& region = *item.region;
    const float line = ImGui::GetTextLineHeight();
    ImGui::TableNextRow(0, rowHeight());
    ImGui::TableNextColumn();
    if (ui::listRow(work.editor.isSelected(item.id), line)) {
        click(row);
    }
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0)) {
        view.frame(item.bounds);
    }
    // The eye takes the colour's place under the pointer, which leaves the names more room.
    const float below = ImGui::GetIO().MousePos.y - ImGui::GetCursorScreenPos().y;
    if (region.visible &&
        !(ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) && below >= 0 &&
          below < line)) {
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(3));
        ui::swatch(ui::rgb(item.color()), region.processed);
        ImGui::SameLine(0, px(5));
    } else {
        if (ui::iconButton("shown", region.visible ? ui::Icon::Eye : ui::Icon::EyeShut, false,
                           line)) {
            work.editor.change(item.id, [](Region& it) { it.visible = !it.visible; });
        }
        ui::tooltip("Hide or show it (O). A hidden region is still measured.");
        ImGui::SameLine(0, px(2));
    }
    const ImU32 color = region.visible ? ui::color::text : ui::color::faint;
    drawName(item, color);
    for (const FigureColumn& figure : figures_) {
        ImGui::TableNextColumn();
        const measures::Cell cell = live.results->cell(item.id, *figure.column, figure.channel);
        const std::string text = cellText(cell, figure.decimals);
        widths_[figure.title] =
            std::max(widths_[figure.title], ui::measure(text, ui::Font::Mono).x);
        ui::figure(text, color);
        const std::string whole = cellText(cell, ui::Decimals(17));
        ui::tooltip(whole != text ? whole : "");
    }
}

void RegionTable::draw() {
    const std::size_t count = work.document().items.size();
    if (count == 0) {
        ui::paragraph("No regions yet. Press P and click on the image to draw one.");
        commandButton(actions, "Import regions…", nullptr, ImGui::GetContentRegionAvail().x);
        return;
    }
    drawHeading();

    takeSample();
    fitFigures();
    const float bar = ImGui::GetStyle().ScrollbarSize;
    const float header = ImGui::GetTextLineHeight() + 2 * px(3);
    const float most = mostHeight();
    const auto fullHeight = [&] { return header + rowHeight() * static_cast<float>(count); };
    float width = ImGui::GetContentRegionAvail().x;
    fitNames(width - bar);
    width -= fullHeight() > most ? bar : 0;
    const float height = std::min(most, fullHeight()) + (spareWidth(width) < nameWidth_ ? bar : 0);
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(cellPadding), px(3)});
    if (ImGui::BeginTable("regions", FirstFigureColumn + static_cast<int>(figures_.size()),
                          figureTableFlags, {0, height})) {
        setUpColumns(width);
        sortRows();
        const document::Item* selected = work.editor.selected();
        if (selected != nullptr && std::exchange(revealed_, selected->id) != selected->id) {
            std::size_t row = work.document().items.placeOf(selected->id);
            if (!order_.empty()) {
                row = static_cast<std::size_t>(std::ranges::find(order_, row) - order_.begin());
            }
            rows_.reveal(row, count, rowHeight(), header + bar);
        }
        work.listing.rows.clear();
        rows_.draw(count, rowHeight(), [&](std::size_t row) { drawRow(row); });
        ImGui::EndTable();
    }
    ImGui::PopStyleVar();
    // It must not keep a closed file's regions alive.
    sample_.clear();
}

} // namespace

Panel regionTable(Work& work, const Evaluation& live, std::vector<std::string>& columns,
                  Actions& actions, document::View& view) {
    return panelOf(RegionTable{work, live, columns, actions, view});
}

} // namespace txs::viewer
