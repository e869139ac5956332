#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

using ui::px;

void shortcutRow(std::string_view label, std::string_view keys) {
    ui::text(label, ui::color::text, ui::Font::Small);
    ImGui::SameLine();
    ui::figure(keys, ui::color::accent);
}

void drawShortcutMenus(std::initializer_list<std::string_view> menus) {
    for (const std::string_view menu : menus) {
        ui::heading(menu);
        for (const Command& action : commands()) {
            if (action.menu.ends_with(menu) && !action.keys.empty()) {
                shortcutRow(action.label, action.firstKey());
            }
        }
    }
}

} // namespace

void drawPrompt(Dialogs& dialogs, Actions& actions) {
    if (!beginDialog("prompt", !dialogs.prompts.empty() && !dialogs.fileRequest, px(480))) {
        return;
    }
    const Prompt& prompt = dialogs.prompts.front();
    ui::paragraph(prompt.title, ui::color::text, ui::Font::Strong);
    ui::paragraph(prompt.text);
    ImGui::Dummy({0, px(6)});
    const Prompt::Choice* chosen = nullptr;
    for (const Prompt::Choice& choice : prompt.choices) {
        const bool first = &choice == &prompt.choices.front();
        const bool last = &choice == &prompt.choices.back();
        const int key = first ? GLFW_KEY_ENTER : last ? GLFW_KEY_ESCAPE : choice.key;
        const std::string label = fmt::format("{} ({})", choice.label,
                                              first  ? "Enter"
                                              : last ? "Esc"
                                                     : std::string(1, static_cast<char>(key)));
        if ((first ? ui::primaryButton(label.c_str()) : ImGui::Button(label.c_str())) ||
            ui::keyPressed(key)) {
            chosen = &choice;
        }
        ImGui::SameLine();
    }
    if (chosen != nullptr) {
        if (chosen->action) {
            actions.request(chosen->action);
        }
        dialogs.prompts.pop_front();
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

void drawShortcuts(Dialogs& dialogs) {
    const bool wanted = dialogs.take(Ask::Shortcuts) || ImGui::IsPopupOpen("shortcuts");
    if (!beginDialog("shortcuts", wanted, px(1100))) {
        return;
    }
    ui::text("Shortcuts", ui::color::text, ui::Font::Title);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), px(4)});
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(14), 0});
    if (ImGui::BeginTable("sheet", 4, ImGuiTableFlags_SizingStretchSame)) {
        ImGui::TableNextColumn();
        drawShortcutMenus({"File", "Export"});
        ImGui::TableNextColumn();
        drawShortcutMenus({"Draw", "Edit"});
        ImGui::TableNextColumn();
        drawShortcutMenus({"Filter", "Stack"});
        ImGui::TableNextColumn();
        drawShortcutMenus({"View"});
        ui::heading("Mouse");
        shortcutRow("Zoom", "Wheel");
        shortcutRow("Pan", "Right drag");
        shortcutRow("Select several", "Shift+drag");
        shortcutRow("Do not snap", "Hold Ctrl");
        ImGui::EndTable();
    }
    ImGui::PopStyleVar(2);
    ImGui::Dummy({0, px(2)});
    const bool again = ImGui::GetIO().InputQueueCharacters.contains('?');
    if (ImGui::Button("Close (Esc)") || again || ui::keyPressed(GLFW_KEY_ESCAPE) ||
        ui::keyPressed(GLFW_KEY_ENTER)) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

} // namespace txs::viewer
