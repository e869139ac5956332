#include <algorithm>

#include "measures/catalogue.hpp"
#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

/// The one name, as the catalogue spells it, or else the reason why not.
std::pair<std::string, std::string> columnTyped(const std::string& typed) {
    try {
        return {measures::Columns({typed}).each().front().name, {}};
    } catch (const Error& error) {
        return {{}, error.what()};
    }
}

} // namespace

std::optional<std::string> drawColumnMenu(const std::vector<std::string>& chosen, bool places,
                                          std::string& typed) {
    std::optional<std::string> picked;
    const auto item = [&](const std::string& name, std::string_view help) {
        if (ImGui::MenuItem(columnTitle(name).c_str(),
                            columnTitle(name) != name ? name.c_str() : nullptr,
                            std::ranges::count(chosen, name) > 0)) {
            picked = name;
        }
        ui::tooltip(help);
    };
    for (const measures::Definition& definition : measures::catalogue()) {
        if (!places && definition.need == measures::Need::Place) {
            continue;
        }
        item(std::string(definition.usableName()), definition.help);
        for (const std::string& name : chosen) {
            if (definition.fraction != nullptr && name != definition.usableName() &&
                definition.fraction(name)) {
                item(name, definition.help);
            }
        }
    }
    ImGui::SetNextItemWidth(ui::px(170));
    const bool entered = ui::textField("##other", typed, "Another, such as p0.5",
                                       ImGuiInputTextFlags_EnterReturnsTrue);
    if (const auto [name, problem] = columnTyped(typed); entered && !name.empty()) {
        picked = name;
        typed.clear();
    } else if (!typed.empty() && name.empty() && !ImGui::IsItemActive()) {
        ImGui::PushTextWrapPos(ui::px(190));
        ui::text(problem, ui::color::error, ui::Font::Small);
        ImGui::PopTextWrapPos();
    }
    return picked;
}

bool chooseColumns(std::vector<std::string>& chosen, const std::vector<std::string>& shown,
                   bool places, std::string& typed, float width) {
    std::string title = shown.empty() ? "Columns" : "";
    for (const std::string& name : shown) {
        title += (title.empty() ? "" : ", ") + columnTitle(name);
    }
    ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - width);
    ImGui::SetNextItemWidth(width);
    if (!ImGui::BeginCombo("##columns",
                           ui::fitted(title, width - ui::px(38), ui::Font::Body).c_str(),
                           ImGuiComboFlags_HeightLargest)) {
        return false;
    }
    const std::optional<std::string> picked = drawColumnMenu(chosen, places, typed);
    if (picked) {
        if (std::erase(chosen, *picked) == 0) {
            chosen.push_back(*picked);
        }
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndCombo();
    return picked.has_value();
}

} // namespace txs::viewer
