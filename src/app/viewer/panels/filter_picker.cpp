#include "viewer/panels/filter_picker.hpp"

#include <algorithm>
#include <utility>

#include "filters/catalogue.hpp"
#include "filters/search.hpp"
#include "viewer/input.hpp"
#include "viewer/ui/bridge.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {
namespace {

using ui::px;

constexpr const char* pickerPopup = "add filter";
constexpr std::size_t mostMatches = 10;

float pickerWidth() {
    return std::min(px(640), ImGui::GetIO().DisplaySize.x - px(40));
}

/// A row of names for each group, and what the one under the pointer does.
std::string drawFilterGroups() {
    const float right = ImGui::GetCursorScreenPos().x + pickerWidth();
    std::string chosen;
    std::string_view explained = " ";
    for (const filters::Group group : filters::everyGroup) {
        ui::text(toString(group), ui::color::dim);
        bool first = true;
        for (const filters::Definition& filter : filters::catalogue()) {
            if (filter.group != group) {
                continue;
            }
            const float width = ui::measure(filter.name, ui::Font::Body).x;
            if (std::exchange(first, false)) {
                ImGui::SameLine(px(96));
            } else if (ImGui::GetItemRectMax().x + px(14) + width < right) {
                ImGui::SameLine(0, px(14));
            } else {
                ImGui::SetCursorPosX(px(96));
            }
            chosen =
                ImGui::Selectable(filter.name.c_str(), false, 0, {width, 0}) ? filter.name : chosen;
            explained = ImGui::IsItemHovered() ? filter.summary : explained;
        }
    }
    ImGui::Separator();
    ui::text(ui::fitted(explained, pickerWidth(), ui::Font::Body), ui::color::dim);
    return chosen;
}

} // namespace

void FilterPicker::open() {
    ImGui::OpenPopup(pickerPopup);
}

std::string FilterPicker::drawMatches(bool entered) {
    const std::size_t colon = typed_.find(':');
    std::vector<const filters::Definition*> found = filters::search(typed_.substr(0, colon));
    found.resize(std::min(found.size(), colon == std::string::npos ? mostMatches : 1));
    if (found.empty()) {
        ui::text("No filter goes by that word.", ui::color::dim);
    }
    chosen_ += ui::keyPressed(GLFW_KEY_DOWN) ? 1U : 0U;
    chosen_ -= ui::keyPressed(GLFW_KEY_UP) && chosen_ > 0 ? 1U : 0U;
    chosen_ = std::min(chosen_, std::max<std::size_t>(found.size(), 1) - 1);
    for (std::size_t index = 0; index < found.size(); ++index) {
        if (ImGui::Selectable(found[index]->name.c_str(), index == chosen_)) {
            chosen_ = index;
            entered = true;
        }
        ImGui::SameLine(px(96));
        ui::text(ui::fitted(found[index]->summary, pickerWidth() - px(84), ui::Font::Body),
                 ui::color::dim);
    }
    return !entered                                      ? ""
           : found.empty() || colon != std::string::npos ? typed_
                                                         : found[chosen_]->name;
}

std::string FilterPicker::drawContent() {
    if (ImGui::IsWindowAppearing()) {
        typed_.clear();
        ui::Bridge::focusNextItem();
    }
    ImGui::SetNextItemWidth(pickerWidth());
    const std::string before = typed_;
    const bool entered =
        ui::textField("##spec", typed_, "Type a word, such as blur, or as for -f: gaussian:sigma=2",
                      ImGuiInputTextFlags_EnterReturnsTrue);
    chosen_ = typed_ == before ? chosen_ : 0;
    return typed_.empty() ? drawFilterGroups() : drawMatches(entered);
}

std::string FilterPicker::draw() {
    if (ImGui::IsPopupOpen(pickerPopup)) {
        const ImVec2 below(ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + px(4));
        const ImVec2 last = ImGui::GetIO().DisplaySize -
                            ImVec2(pickerWidth() + px(32),
                                   px(72) + mostMatches * ImGui::GetTextLineHeightWithSpacing());
        ImGui::SetNextWindowPos({std::min(below.x, last.x), std::min(below.y, last.y)});
    }
    if (!ImGui::BeginPopup(pickerPopup)) {
        return {};
    }
    std::string chosen = drawContent();
    if (!chosen.empty()) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
    return chosen;
}

} // namespace txs::viewer
