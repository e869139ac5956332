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

/// In columns of even length, each as wide as its rows need.
void drawShortcutColumns() {
    const std::vector<ShortcutRow> rows = shortcutRows();
    const int columns = std::max(1, static_cast<int>(ImGui::GetContentRegionAvail().x / px(236)));
    const std::size_t length = rows.size() / static_cast<std::size_t>(columns) + 1;
    std::vector<std::span<const ShortcutRow>> parts;
    for (std::span<const ShortcutRow> rest = rows; !rest.empty();
         rest = rest.subspan(parts.back().size())) {
        std::size_t taken =
            std::min(length * (parts.size() + 1) - (rows.size() - rest.size()), rest.size());
        // A heading never ends a column.
        taken -= rest[taken - 1].second.empty() ? 1U : 0U;
        parts.push_back(rest.first(taken));
    }
    if (!ImGui::BeginTable("sheet", static_cast<int>(parts.size()))) {
        return;
    }
    const auto widthOf = [](std::string_view words) {
        return ui::measure(words, ui::Font::Small).x;
    };
    for (const auto& part : parts) {
        float widest = 0;
        for (const auto& [label, keys] : part) {
            widest = std::max(widest, widthOf(label) + widthOf(keys));
        }
        ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthStretch, widest);
    }
    for (const auto& part : parts) {
        ImGui::TableNextColumn();
        for (const auto& [label, keys] : part) {
            if (keys.empty()) {
                ui::heading(label);
                continue;
            }
            const float room = ImGui::GetContentRegionAvail().x;
            ui::drawText(*ImGui::GetWindowDrawList(), ImGui::GetCursorScreenPos() + ImVec2(room, 0),
                         {1, 0}, keys, ui::color::accent);
            ui::text(ui::fitted(label, room - widthOf(keys) - px(6), ui::Font::Small),
                     ui::color::text, ui::Font::Small);
        }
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
        if (ui::litButton(label.c_str(), first) || ui::keyPressed(key)) {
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
    const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
    ui::text("Shortcuts", ui::color::text, ui::Font::Title);
    ImGui::SameLine(right - px(96));
    const bool closed = ImGui::Button("Close (Esc)", {px(96), 0});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), px(4)});
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(10), 0});
    drawShortcutColumns();
    ImGui::PopStyleVar(2);
    const bool again = ImGui::GetIO().InputQueueCharacters.contains('?');
    if (closed || again || ui::keyPressed(GLFW_KEY_ESCAPE) || ui::keyPressed(GLFW_KEY_ENTER)) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

} // namespace txs::viewer
