#include <algorithm>
#include <cmath>
#include <numeric>

#include "viewer/background/host_stages.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

struct ObjectColumn {
    const measures::Column* column = nullptr;
    std::size_t channel = 0;
    std::string title{};
    ui::Decimals decimals{};
    float width = 0;
};

struct ObjectTable {
    Look& look;
    const Evaluation& live;

    void draw();
    void layOut(std::span<const ChannelLabel> labels);
    void sort(const ImGuiTableSortSpecs& specs);
    void drawHeaders() const;
    void drawRow(std::size_t object);
    [[nodiscard]] measures::Cell cell(std::size_t object, const ObjectColumn& of) const {
        return of.column->cell(figures_->findings.reading(object, of.channel));
    }
    [[nodiscard]] std::string text(std::size_t object, const ObjectColumn& of) const {
        const measures::Cell value = cell(object, of);
        const auto* words = std::get_if<std::string_view>(&value);
        return words != nullptr ? std::string(*words) : of.decimals.text(measures::toNumber(value));
    }

    /// Set while it draws. The columns point into it.
    const ObjectFigures* figures_ = nullptr;
    std::weak_ptr<const ObjectFigures> laidOut_{};
    float laidOutScale_ = 0;
    std::vector<ObjectColumn> columns_{};
    std::vector<std::uint32_t> order_{};
    std::optional<std::size_t> revealed_{};
};

void ObjectTable::layOut(std::span<const ChannelLabel> labels) {
    // ImGui allows 64 columns.
    constexpr std::size_t mostColumns = 60;
    constexpr std::size_t sampled = 200;
    const measures::Findings& findings = figures_->findings;
    const auto byChannel = [](const measures::Column& column) {
        return column.definition->scope() == measures::Scope::Channel;
    };
    const bool alone = std::ranges::count_if(figures_->columns.each(), byChannel) == 1;
    const std::string& unit = findings.place.pixel.unit;
    columns_.clear();
    for (const measures::Column& column : figures_->columns.each()) {
        if (!byChannel(column) || findings.format.channels == 1) {
            columns_.push_back({&column, 0,
                                column.name != "area" ? column.name
                                : unit.empty()        ? "pixels"
                                                      : unit + "²"});
            continue;
        }
        for (int channel = 0; channel < findings.format.channels; ++channel) {
            columns_.push_back({&column, static_cast<std::size_t>(channel),
                                (alone ? "" : column.name + ' ') +
                                    ui::fitted(channelName(findings.format, channel, labels),
                                               px(70), ui::Font::Small)});
        }
    }
    columns_.resize(std::min(columns_.size(), mostColumns));
    const std::size_t step = findings.regionCount / sampled + 1;
    for (ObjectColumn& column : columns_) {
        for (std::size_t object = 0; object < findings.regionCount; object += step) {
            column.decimals.note(measures::toNumber(cell(object, column)));
        }
        column.width = std::max(ui::measure(column.title, ui::Font::Small).x + px(10),
                                ui::measure("000000", ui::Font::Mono).x);
        for (std::size_t object = 0; object < findings.regionCount; object += step) {
            column.width =
                std::max(column.width, ui::measure(text(object, column), ui::Font::Mono).x);
        }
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

void ObjectTable::drawHeaders() const {
    const ui::WithFont small(ui::Font::Small);
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    for (int index = 0; index < ImGui::TableGetColumnCount(); ++index) {
        ImGui::TableSetColumnIndex(index);
        // The sort's arrow stands at the right.
        const bool right =
            index > 0 && (ImGui::TableGetColumnFlags(index) & ImGuiTableColumnFlags_IsSorted) == 0;
        const ImVec2 corner =
            ImGui::GetCursorScreenPos() + ImVec2(right ? ImGui::GetContentRegionAvail().x : 0, 0);
        ImGui::PushID(index);
        ImGui::TableHeader("##header");
        ImGui::PopID();
        const ObjectColumn* column =
            index > 0 ? &columns_[static_cast<std::size_t>(index - 1)] : nullptr;
        ui::drawText(*ImGui::GetWindowDrawList(), corner, {right ? 1.0F : 0.0F, 0},
                     column != nullptr ? column->title : "#", ui::color::dim);
        ui::tooltip(column != nullptr ? column->column->definition->help : "");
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
    for (const ObjectColumn& column : columns_) {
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
    if (ImGui::BeginTable("objects", 1 + static_cast<int>(columns_.size()),
                          ImGuiTableFlags_Sortable | ImGuiTableFlags_SortTristate |
                              ImGuiTableFlags_RowBg | ImGuiTableFlags_PadOuterX |
                              ImGuiTableFlags_ScrollX | ImGuiTableFlags_ScrollY |
                              ImGuiTableFlags_SizingFixedFit,
                          {0, std::max(ImGui::GetContentRegionAvail().y, px(100))})) {
        const std::size_t count = figures_->findings.regionCount;
        float spare = ImGui::GetWindowWidth() - ImGui::GetStyle().ScrollbarSize - px(10);
        for (const ObjectColumn& column : columns_) {
            spare -= std::ceil(column.width) + px(8);
        }
        ImGui::TableSetupScrollFreeze(1, 1);
        ImGui::TableSetupColumn(
            "", 0, std::max(spare, ui::measure(std::to_string(count), ui::Font::Body).x));
        for (const ObjectColumn& column : columns_) {
            ImGui::TableSetupColumn("", 0, std::ceil(column.width));
        }
        drawHeaders();
        if (ImGuiTableSortSpecs* specs = ImGui::TableGetSortSpecs();
            std::exchange(specs->SpecsDirty, false) || order_.empty()) {
            sort(*specs);
        }
        if (const std::optional<std::size_t> chosen = look.chosenObject.in(results);
            std::exchange(revealed_, chosen) != chosen && chosen) {
            const float row = ImGui::GetTextLineHeight() + px(1) + 2 * px(2);
            ui::revealRow(
                static_cast<std::size_t>(std::ranges::find(order_, *chosen) - order_.begin()), row,
                row);
        }
        ui::visibleRows(count, [&](std::size_t row) { drawRow(order_[row]); });
        ImGui::EndTable();
    }
    ImGui::PopStyleVar();
}

} // namespace

Panel objectTable(Look& look, const Evaluation& live) {
    return panelOf(ObjectTable{look, live});
}

} // namespace txs::viewer
