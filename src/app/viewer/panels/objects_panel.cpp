#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/figure/figure.hpp"
#include "finders/catalogue.hpp"
#include "io/strings.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// On a logarithmic scale, since the background is most of any such picture.
void drawLevelBars(const LevelBars& bars, double level, bool dark) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 from = ImGui::GetItemRectMin();
    const ImVec2 to = ImGui::GetItemRectMax();
    const float cut = std::round(std::lerp(
        from.x, to.x,
        static_cast<float>(std::clamp((level - bars.range.low) / bars.range.width(), 0.0, 1.0))));
    const float tallest = std::log1p(static_cast<float>(std::ranges::max(bars.counts)));
    const float width = (to.x - from.x) / static_cast<float>(bars.counts.size());
    for (std::size_t bar = 0; bar < bars.counts.size(); ++bar) {
        const float left = from.x + width * static_cast<float>(bar);
        const float share = std::log1p(static_cast<float>(bars.counts[bar])) / tallest;
        list.AddRectFilled(
            {left, to.y - std::ceil(share * (to.y - from.y - px(4)))}, {left + width, to.y},
            (left + width / 2 > cut) != dark ? ui::rgb(engine::plainOutlineColor, 200)
                                             : ui::color::faint);
    }
    list.AddRectFilled({cut - px(1), from.y}, {cut + px(1), to.y}, ui::color::text);
    ui::drawText(list, {to.x - px(4), from.y + px(2)}, {1, 0}, ui::brief(bars.range.high, 4),
                 ui::color::faint);
}

void setLevel(ObjectSpec& spec, double value) {
    if (std::isfinite(value)) {
        spec = finders::withFinder(spec, finders::find("level"));
        spec.finder.values["value"] = value;
    }
}

double settingOf(const ObjectSpec& spec, const std::string& key, double otherwise) {
    return spec.finder.sets(key) ? spec.finder.values.at(key) : otherwise;
}

/// A key at its default is left out.
void setKey(ObjectSpec& spec, const std::string& key, double value, double usual) {
    value != usual ? void(spec.finder.values[key] = value) : void(spec.finder.values.erase(key));
}

void dragLevel(ObjectSpec& spec, const FoundObjects& found, float width) {
    ImGui::InvisibleButton("levels", {width, px(60)});
    ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                              ui::color::well);
    const LevelBars& bars = found.bars;
    if (bars.counts.empty()) {
        return;
    }
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    }
    if (ImGui::IsItemActive()) {
        const double share =
            std::clamp((ImGui::GetIO().MousePos.x - ImGui::GetItemRectMin().x) / width, 0.0F, 1.0F);
        const double value = bars.range.low + share * bars.range.width();
        setLevel(spec, bars.whole ? std::round(value) : value);
    }
    drawLevelBars(bars, settingOf(spec, "value", found.level), settingOf(spec, "dark", 0) != 0);
    ui::tooltip("Drag to set the level. The counts are on a logarithmic scale.");
}

void editLevel(ObjectSpec& spec, const FoundObjects& found, float third) {
    for (const auto& [method, name] :
         {std::pair<std::string, const char*>{"otsu", "Otsu"}, {"triangle", "Triangle"}}) {
        if (spec.finder.name == method ? ui::primaryButton(name, third)
                                       : ImGui::Button(name, {third, 0})) {
            spec = finders::withFinder(spec, finders::find(method));
        }
        ui::tooltip(method == "otsu"
                        ? "Each frame's own level, for objects that cover a fair share of it"
                        : "Each frame's own level, for a few faint objects on much background");
        ImGui::SameLine(0, px(4));
    }
    const bool fixed = spec.finder.name == "level";
    double level = settingOf(spec, "value", found.level);
    ImGui::SetNextItemWidth(third);
    ImGui::PushStyleColor(ImGuiCol_FrameBg, fixed ? ui::color::accentFill : ui::color::control);
    if (ImGui::DragScalar("##level", ImGuiDataType_Double, &level,
                          static_cast<float>(found.bars.range.width() / 1000), nullptr, nullptr,
                          found.bars.whole ? "Level %.0f" : "Level %.4g")) {
        setLevel(spec, level);
    }
    ImGui::PopStyleColor();
    ui::tooltip("One level for every frame. Drag, or double-click to type.");
}

void chooseObjectChannel(ObjectSpec& spec, const FoundObjects& found, const Frame& frame,
                         float width) {
    const ImageFormat& format = frame.image.format();
    const std::string shown = channelName(format, found.channel, frame.labels());
    ImGui::SetNextItemWidth(width);
    if (ImGui::BeginCombo("##channel",
                          ui::fitted("Find in " + shown, width - px(36), ui::Font::Body).c_str())) {
        for (int channel = 0; channel < format.channels; ++channel) {
            ImGui::PushID(channel);
            if (ui::listRow(channel == found.channel)) {
                spec.channel = std::to_string(channel);
                ImGui::CloseCurrentPopup();
            }
            ui::text(channelName(format, channel, frame.labels()));
            ImGui::PopID();
        }
        ImGui::EndCombo();
    }
    ui::tooltip("The channel to look in. Every channel is measured.");
}

void editSizes(ObjectSpec& spec, float third) {
    const double least = 0;
    const double most = 50;
    ImGui::SetNextItemWidth(third);
    if (double sigma = settingOf(spec, "sigma", 0);
        ImGui::DragScalar("##sigma", ImGuiDataType_Double, &sigma, 0.02F, &least, &most,
                          "Blur %.1f", ImGuiSliderFlags_AlwaysClamp)) {
        setKey(spec, "sigma", sigma, 0);
    }
    ui::tooltip("The sigma of a blur beforehand, in pixels. The figures are without it.");
    ImGui::SameLine(0, px(4));
    ImGui::SetNextItemWidth(third);
    auto smallest = static_cast<std::uint64_t>(settingOf(spec, "min", 0));
    const bool raised = ImGui::DragScalar("##min", ImGuiDataType_U64, &smallest, 0.5F, nullptr,
                                          nullptr, "Min %llu");
    ui::tooltip("The fewest pixels in an object. Drag, or double-click to type.");
    ImGui::SameLine(0, px(4));
    ImGui::SetNextItemWidth(third);
    auto largest = static_cast<std::uint64_t>(settingOf(spec, "max", 0));
    if (ImGui::DragScalar("##max", ImGuiDataType_U64, &largest, 5, nullptr, nullptr,
                          largest == 0 ? "No max##%llu" : "Max %llu") ||
        raised) {
        // A project with these the wrong way round could not be read again.
        setKey(spec, "min", static_cast<double>(smallest), 0);
        setKey(spec, "max", largest == 0 ? 0 : static_cast<double>(std::max(largest, smallest)), 0);
    }
    ui::tooltip("The most pixels in an object, or 0 for any. Drag, or double-click to type.");
}

void editSwitches(ObjectSpec& spec, float third) {
    const auto flip = [&](const char* name, const char* key, double usual, const char* tip) {
        const double value = settingOf(spec, key, usual);
        if (value != usual ? ui::primaryButton(name, third) : ImGui::Button(name, {third, 0})) {
            setKey(spec, key, 1 - value, usual);
        }
        ui::tooltip(tip);
    };
    flip("Dark", "dark", 0, "Objects are at or below the level");
    ImGui::SameLine(0, px(4));
    flip("Fill holes", "holes", 1, "Each object takes in what it encloses");
    ImGui::SameLine(0, px(4));
    flip("Whole only", "edges", 1, "Drop the objects that touch the frame's border");
}

struct ObjectsPanel {
    Work& work;
    const Evaluation& live;
    std::vector<std::string>& columns;
    Actions& actions;
    Panel table;

    void draw();
    void drawCount(const FoundObjects& found, float full);

    std::string typed_{};
};

void ObjectsPanel::drawCount(const FoundObjects& found, float full) {
    ImGui::AlignTextToFramePadding();
    ui::text(found.error.empty() ? io::counted(found.regions.size(), "object") : "No objects",
             live.slow() ? ui::color::faint : ui::color::text, ui::Font::Strong);
    std::string names;
    for (const measures::Column& column : live.results->objects->columns.each()) {
        names += (names.empty() ? "" : ", ") + column.name;
    }
    ImGui::SameLine(full / 2);
    ImGui::SetNextItemWidth(full / 2);
    if (ImGui::BeginCombo("##columns", ui::fitted(names, full / 2 - px(36), ui::Font::Body).c_str(),
                          ImGuiComboFlags_HeightLargest)) {
        if (const auto picked = drawColumnMenu(columns, false, typed_)) {
            if (std::erase(columns, *picked) == 0) {
                columns.push_back(*picked);
            }
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndCombo();
    }
    ui::tooltip("The table's figures, besides the area");
    if (!found.error.empty()) {
        ui::paragraph(found.error, ui::color::error);
    }
}

void ObjectsPanel::draw() {
    const float full = ImGui::GetContentRegionAvail().x;
    document::Setup setup = work.document().setup;
    if (!setup.objects) {
        ui::paragraph("A threshold can find the regions, so that none has to be drawn.");
        commandButton(actions, "Find objects", nullptr, full);
        return;
    }
    const Results& results = *live.results;
    if (!results.objects) {
        return;
    }
    const FoundObjects& found = *results.objects->found;
    const float third = std::floor((full - 2 * px(4)) / 3);
    ObjectSpec& spec = *setup.objects;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(4)});
    if (results.frame->image.format().channels > 1 || found.bars.counts.empty()) {
        chooseObjectChannel(spec, found, *results.frame, full);
    }
    dragLevel(spec, found, full);
    editLevel(spec, found, third);
    editSizes(spec, third);
    editSwitches(spec, third);
    work.editor.setSetup(setup);

    ImGui::Dummy({0, px(2)});
    commandButton(actions, "Make regions of the objects", "To regions", third);
    ImGui::SameLine();
    commandButton(actions, "Table…", "Export…", third);
    ImGui::SameLine();
    if (ImGui::Button("Switch off", {third, 0})) {
        actions.request(command("Find objects"));
    }
    ui::tooltip("Stop finding objects (Shift+O). The wand keeps these settings.");
    drawCount(found, full);
    ImGui::PopStyleVar();
    table();
}

} // namespace

Panel objectsPanel(Work& work, Look& look, const Evaluation& live,
                   std::vector<std::string>& columns, Actions& actions) {
    return panelOf(ObjectsPanel{work, live, columns, actions, objectTable(look, live)});
}

} // namespace txs::viewer
