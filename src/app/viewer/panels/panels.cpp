#include "viewer/panels/panels.hpp"

namespace txs::viewer {

void commandButton(Actions& actions, std::string_view label, const char* text, float width,
                   bool primary) {
    const Command& action = command(label);
    const std::string shown(text != nullptr ? text : label);
    ImGui::BeginDisabled(!actions.enabled(action));
    const bool pressed = ui::litButton(shown.c_str(), primary || actions.checked(action), width);
    ImGui::EndDisabled();
    ui::tooltip(action.hint());
    if (pressed) {
        actions.request(action);
    }
}

void commandIcon(Actions& actions, std::string_view label, ui::Icon icon, float side) {
    const Command& action = command(label);
    ImGui::BeginDisabled(!actions.enabled(action));
    const bool pressed =
        ui::iconButton(std::string(label).c_str(), icon, actions.checked(action), side);
    ImGui::EndDisabled();
    ui::tooltip(action.hint());
    if (pressed) {
        actions.request(action);
    }
}

bool beginDialog(const char* id, bool wanted, float width) {
    if (wanted && !ImGui::IsPopupOpen(id)) {
        ImGui::OpenPopup(id);
    }
    if (!ImGui::IsPopupOpen(id)) {
        return false;
    }
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    width = std::min(width, screen.x - ui::px(24));
    ImGui::SetNextWindowPos(screen * 0.5F, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, screen.y - ui::px(24)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {ui::px(20), ui::px(16)});
    const bool open = ImGui::BeginPopupModal(id, nullptr,
                                             ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove |
                                                 ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::PopStyleVar();
    if (open && !wanted) {
        ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    return open && wanted;
}

} // namespace txs::viewer
