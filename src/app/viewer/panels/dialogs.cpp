#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// A heading has no keys.
using ShortcutRow = std::pair<std::string_view, std::string_view>;

std::vector<ShortcutRow> shortcutRows() {
    std::vector<ShortcutRow> rows;
    for (const std::string_view menu : menuNames()) {
        rows.emplace_back(menu, "");
        for (const Command& action : commands()) {
            if (action.group() == menu && !action.keys.empty()) {
                rows.emplace_back(action.label, action.firstKey());
            }
        }
    }
    rows.insert(rows.end(), {{"Mouse", ""},
                             {"Zoom", "Wheel"},
                             {"Pan", "Right drag"},
                             {"Select several", "Shift+drag"},
                             {"Do not snap", "Hold Ctrl"}});
    return rows;
}

/// In columns of even length.
void drawShortcutColumns() {
    const std::vector<ShortcutRow> rows = shortcutRows();
    const int columns = std::max(1, static_cast<int>(ImGui::GetContentRegionAvail().x / px(236)));
    if (!ImGui::BeginTable("sheet", columns, ImGuiTableFlags_SizingStretchSame)) {
        return;
    }
    const std::size_t length = rows.size() / static_cast<std::size_t>(columns) + 1;
    std::size_t next = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto& [label, keys] = rows[i];
        // A heading never ends a column.
        if (i + (keys.empty() ? 1 : 0) >= next) {
            ImGui::TableNextColumn();
            next += length;
        }
        if (keys.empty()) {
            ui::heading(label);
            continue;
        }
        const float room =
            ImGui::GetContentRegionAvail().x - ui::measure(keys, ui::Font::Mono).x - px(8);
        ui::text(ui::fitted(label, room, ui::Font::Small), ui::color::text, ui::Font::Small);
        ImGui::SameLine();
        ui::figure(keys, ui::color::accent);
    }
    ImGui::EndTable();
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
    if (!beginDialog("shortcuts", wanted, px(1240))) {
        return;
    }
    ui::text("Shortcuts", ui::color::text, ui::Font::Title);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), px(4)});
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(10), 0});
    drawShortcutColumns();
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
