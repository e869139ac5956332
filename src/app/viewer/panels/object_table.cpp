#include <algorithm>
#include <cmath>
#include <numeric>

#include "viewer/background/host_stages.hpp"
#include "viewer/panels/figure_columns.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/long_list.hpp"

namespace txs::viewer {
namespace {

using ui::px;

struct ObjectTable {
    Look& look;
    const Evaluation& live;

    void draw();
    void layOut(std::span<const ChannelLabel> labels);
    void sort(const ImGuiTableSortSpecs& specs);
    void drawRow(std::size_t object);
    [[nodiscard]] measures::Cell cell(std::size_t object, const FigureColumn& of) const {
        return of.column->cell(figures_->findings.reading(object, of.channel));
    }
    [[nodiscard]] std::string text(std::size_t object, const FigureColumn& of) const {
        return cellText(cell(object, of), of.decimals);
    }

    /// Set while it draws. The columns point into it.
    const ObjectFigures* figures_ = nullptr;
    std::weak_ptr<const ObjectFigures> laidOut_{};
    float laidOutScale_ = 0;
    std::vector<FigureColumn> columns_{};
    std::vector<float> widths_{};
    std::vector<std::uint32_t> order_{};
    ui::LongList rows_{};
    std::optional<std::size_t> revealed_{};
};

void ObjectTable::layOut(std::span<const ChannelLabel> labels) {
    constexpr std::size_t sampled = 200;
    const measures::Findings& findings = figures_->findings;
    columns_ = figureColumns(figures_->columns, findings.format, labels, findings.place.pixel.unit);
    widths_.clear();
    const std::size_t step = findings.regionCount / sampled + 1;
    for (FigureColumn& column : columns_) {
        for (std::size_t object = 0; object < findings.regionCount; object += step) {
            column.decimals.note(measures::toNumber(cell(object, column)));
        }
        float width = std::max(ui::measure(column.title, ui::Font::Small).x + px(10),
                               ui::measure("000000", ui::Font::Mono).x);
        for (std::size_t object = 0; object < findings.regionCount; object += step) {
            width = std::max(width, ui::measure(text(object, column), ui::Font::Mono).x);
        }
        widths_.push_back(std::ceil(width));
    }
    order_.clear();
}

void ObjectTable::sort(const ImGuiTableSortSpecs& specs) {
    order_.resize(figures_->findings.regionCount);
    std::iota(order_.begin(), order_.end(), 0);
    if (specs.SpecsCount == 0) {
        return;
    }
    if (const auto by = static_cast<std::size_t>(specs.Specs->ColumnIndex);
        by > 0 && by <= columns_.size()) {
        std::vector<double> keys;
        for (const std::uint32_t object : order_) {
            const double key = measures::toNumber(cell(object, columns_[by - 1]));
            keys.push_back(std::isnan(key) ? -INFINITY : key);
        }
        std::ranges::stable_sort(order_, {}, [&](std::uint32_t object) { return keys[object]; });
    }
    if (specs.Specs->SortDirection == ImGuiSortDirection_Descending) {
        std::ranges::reverse(order_);
    }
}

void ObjectTable::drawRow(std::size_t object) {
    const FoundObjects& found = *figures_->found;
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    if (ui::listRow(revealed_ == object)) {
        look.chosenObject = {figures_->found, object};
        revealed_ = object;
    }
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0)) {
        const Rect& box = found.bounds[object];
        look.view.frame(box.grown(std::max(box.width, box.height)));
    }
    ui::text(found.regions[object].name, ui::color::dim);
    for (const FigureColumn& column : columns_) {
        ImGui::TableNextColumn();
        ui::figure(text(object, column));
    }
}

void ObjectTable::draw() {
    const Results& results = *live.results;
    figures_ = results.objects.get();
    if (figures_ == nullptr || figures_->findings.regionCount == 0) {
        return;
    }
    if (laidOut_.lock() != results.objects || laidOutScale_ != px(100)) {
        laidOut_ = results.objects;
        laidOutScale_ = px(100);
        layOut(results.frame->labels());
    }
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(4), px(2)});
    if (ImGui::BeginTable("objects", 1 + static_cast<int>(columns_.size()), figureTableFlags,
                          {0, std::max(ImGui::GetContentRegionAvail().y, px(100))})) {
        const std::size_t count = figures_->findings.regionCount;
        float spare = ImGui::GetWindowWidth() - ImGui::GetStyle().ScrollbarSize - px(10);
        for (const float width : widths_) {
            spare -= width + px(8);
        }
        ImGui::TableSetupScrollFreeze(1, 1);
        ImGui::TableSetupColumn(
            "", 0, std::max(spare, ui::measure(std::to_string(count), ui::Font::Body).x));
        for (const float width : widths_) {
            ImGui::TableSetupColumn("", 0, width);
        }
        drawFigureHeaders("#", columns_);
        if (ImGuiTableSortSpecs* specs = ImGui::TableGetSortSpecs();
            std::exchange(specs->SpecsDirty, false) || order_.empty()) {
            sort(*specs);
        }
        const float height = ImGui::GetTextLineHeight() + px(1) + 2 * px(2);
        if (const std::optional<std::size_t> chosen = look.chosenObject.in(results);
            std::exchange(revealed_, chosen) != chosen && chosen) {
            rows_.reveal(
                static_cast<std::size_t>(std::ranges::find(order_, *chosen) - order_.begin()),
                count, height, height);
        }
        rows_.draw(count, height, [&](std::size_t row) { drawRow(order_[row]); });
        ImGui::EndTable();
    }
    ImGui::PopStyleVar();
}

} // namespace

Panel objectTable(Look& look, const Evaluation& live) {
    return panelOf(ObjectTable{look, live});
}

} // namespace txs::viewer
