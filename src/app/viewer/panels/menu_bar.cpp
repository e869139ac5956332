#include "document/paths.hpp"
#include "viewer/side_panels.hpp"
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

void drawMenu(document::Settings& settings, Actions& actions, std::string_view menu) {
    for (const Command& action : commands()) {
        if (action.menu == menu) {
            menuItem(actions, action);
            if (action.label == "Open folder…") {
                recentMenu(settings, actions);
            }
        }
    }
}

/// An empty label is a gap.
using IconRow = std::vector<std::pair<std::string_view, Icon>>;

float stepOver(std::string_view label) {
    return px(label.empty() ? 14 : 28);
}

float widthOf(const IconRow& row) {
    float width = 0;
    for (const auto& button : row) {
        width += stepOver(button.first);
    }
    return width;
}

void drawIconRow(Actions& actions, const IconRow& row, float x) {
    const float side = px(26);
    for (const auto& [label, icon] : row) {
        if (!label.empty()) {
            ImGui::SetCursorPos({x, std::round((ImGui::GetFrameHeight() - side) / 2)});
            commandIcon(actions, label, icon, side);
        }
        x += stepOver(label);
    }
}

/// In a narrow window the last groups go first, then the panels' buttons, and then the tools. The
/// menus have all.
void drawToolbar(Actions& actions) {
    IconRow tools{{"Select", Icon::Pointer},
                  {"Polygon", Icon::Polygon},
                  {"Rectangle", Icon::Rectangle},
                  {"Ellipse", Icon::Ellipse},
                  {"Freehand", Icon::Freehand},
                  {"Line", Icon::Line},
                  {"Wand", Icon::Wand},
                  {},
                  {"Brush", Icon::Brush},
                  {"Eraser", Icon::Eraser},
                  {"Knife", Icon::Knife},
                  {},
                  {"Undo", Icon::Undo},
                  {"Redo", Icon::Redo},
                  {},
                  {"Add a part", Icon::AddPart},
                  {"Cut a hole", Icon::Hole},
                  {},
                  {"Fit", Icon::Fit},
                  {"Before and after", Icon::Split}};
    IconRow panels;
    for (const SidePanel& panel : sidePanels()) {
        panels.emplace_back(panel.label, panel.icon);
    }
    panels.insert(panels.end(), {{}, {"Find a command…", Icon::Search}, {"Shortcuts", Icon::Help}});
    const float start = ImGui::GetCursorPosX();
    const float end = ImGui::GetWindowWidth() - px(6);
    const auto spare = [&] { return end - start - widthOf(tools) - widthOf(panels); };
    // Each of the last three groups is a gap and two buttons.
    for (int group = 0; group < 3 && spare() < px(14); ++group) {
        tools.erase(tools.end() - 3, tools.end());
    }
    if (spare() < px(14)) {
        panels.erase(panels.begin(), panels.end() - 2);
    }
    while (spare() < 0 && !tools.empty()) {
        tools.pop_back();
    }
    const float centred = std::round((ImGui::GetWindowWidth() - widthOf(tools)) / 2);
    drawIconRow(actions, tools, std::max(centred, start + std::min(px(24), spare() / 2)));
    drawIconRow(actions, panels, end - widthOf(panels));
}

} // namespace

void drawMenuBar(document::Settings& settings, Actions& actions) {
    if (ImGui::BeginMenuBar()) {
        ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), px(8)});
        for (const std::string_view menu : menuNames()) {
            if (ImGui::BeginMenu(std::string(menu).c_str())) {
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
        for (const std::string_view label : {"Rename",
                                             "Choose the class…",
                                             "Duplicate",
                                             "Delete",
                                             "",
                                             "Merge",
                                             "Subtract from the first",
                                             "Intersect the first",
                                             "Separate the pieces",
                                             "",
                                             "Add a part",
                                             "Cut a hole",
                                             "Make a polygon",
                                             "Switch fill rule",
                                             "Only measure it",
                                             "",
                                             "Copy as JSON",
                                             "Copy as NumPy",
                                             "Copy as cv::Point vector",
                                             "Paste regions",
                                             "",
                                             "Zoom to the selection",
                                             "Fit"}) {
            menuItem(actions, command(label));
        }
        ImGui::EndPopup();
    }
}

} // namespace txs::viewer
