#include <array>

#include "document/paths.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/bridge.hpp"

namespace txs::viewer {
namespace {

using ui::Icon;
using ui::px;

void menuItem(Actions& actions, const Command& action) {
    if (action.isSeparator()) {
        ImGui::Separator();
    } else if (ImGui::MenuItem(std::string(action.label).c_str(),
                               std::string(action.firstKey()).c_str(), actions.checked(action),
                               actions.enabled(action))) {
        actions.request(action);
    }
}

void recentMenu(document::Settings& settings, Actions& actions) {
    if (ImGui::BeginMenu("Open recent", !settings.recent.empty())) {
        for (const std::string& path : settings.recent) {
            ui::Bridge::current().fonts().need(path);
            ImGui::PushID(path.c_str());
            if (ImGui::MenuItem(document::fileName(path).c_str(),
                                document::folderOf(path).c_str())) {
                actions.requestOpening(path);
            }
            ImGui::PopID();
        }
        ImGui::EndMenu();
    }
}

void scaleMenu(document::Settings& settings) {
    if (ImGui::BeginMenu("Interface size")) {
        for (const float scale : {0.0F, 1.0F, 1.25F, 1.5F, 2.0F, 3.0F}) {
            const std::string name = scale == 0 ? "Automatic" : fmt::format("{}%", 100 * scale);
            if (ImGui::MenuItem(name.c_str(), nullptr, settings.scale == scale)) {
                settings.scale = scale;
            }
        }
        ImGui::EndMenu();
    }
}

void drawMenu(document::Settings& settings, Actions& actions, std::string_view menu) {
    for (const Command& action : commands()) {
        if (action.menu == menu) {
            menuItem(actions, action);
            if (action.label == "Open folder…") {
                recentMenu(settings, actions);
            } else if (action.label == "Side panels") {
                scaleMenu(settings);
            }
        }
    }
}

void drawToolbar(Actions& actions) {
    // An empty label is a gap.
    constexpr auto buttons =
        std::to_array<std::pair<std::string_view, Icon>>({{"Select", Icon::Pointer},
                                                          {"Polygon", Icon::Polygon},
                                                          {"Rectangle", Icon::Rectangle},
                                                          {"Ellipse", Icon::Ellipse},
                                                          {"Freehand", Icon::Freehand},
                                                          {},
                                                          {"Add a part", Icon::AddPart},
                                                          {"Cut a hole", Icon::Hole},
                                                          {},
                                                          {"Undo", Icon::Undo},
                                                          {"Redo", Icon::Redo},
                                                          {},
                                                          {"Fit", Icon::Fit},
                                                          {"Before and after", Icon::Split}});
    const float side = px(28);
    const float top = (ImGui::GetFrameHeight() - side) / 2;
    const float width = 11 * (side + px(2)) + 3 * px(14);
    float x = std::max(ImGui::GetCursorPosX(), std::round((ImGui::GetWindowWidth() - width) / 2));
    for (const auto& [label, icon] : buttons) {
        if (!label.empty()) {
            ImGui::SetCursorPos({x, top});
            commandIcon(actions, label, icon, side);
        }
        x += label.empty() ? px(14) : side + px(2);
    }
    ImGui::SetCursorPos({std::max(x, ImGui::GetWindowWidth() - side - px(10)), top});
    commandIcon(actions, "Shortcuts", Icon::Help, side);
}

} // namespace

void drawMenuBar(document::Settings& settings, Actions& actions) {
    if (ImGui::BeginMenuBar()) {
        ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(12), px(8)});
        for (const char* menu : {"File", "Edit", "Draw", "Filter", "Stack", "View", "Export"}) {
            if (ImGui::BeginMenu(menu)) {
                drawMenu(settings, actions, menu);
                ImGui::EndMenu();
            }
        }
        ImGui::PopStyleVar();
        drawToolbar(actions);
        ImGui::EndMenuBar();
    }
}

void drawContextMenu(Actions& actions, bool opening) {
    if (opening) {
        ImGui::OpenPopup("canvas menu");
    }
    if (ImGui::BeginPopup("canvas menu")) {
        for (const std::string_view label :
             {"Rename", "Choose the class…", "Duplicate", "Delete", "", "Add a part", "Cut a hole",
              "Make a polygon", "Switch fill rule", "Only measure it", "", "Copy as JSON",
              "Copy as NumPy", "Copy as cv::Point vector", "Paste regions", "",
              "Zoom to the selection", "Fit"}) {
            menuItem(actions, command(label));
        }
        ImGui::EndPopup();
    }
}

} // namespace txs::viewer
