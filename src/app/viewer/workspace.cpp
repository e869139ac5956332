#include "viewer/workspace.hpp"

#include "viewer/ui/bridge.hpp"

namespace txs::viewer {
namespace {

enum class Side : std::uint8_t { Left, Right, Top, Bottom };

int pixels(float length) {
    return static_cast<int>(ui::px(length));
}

/// Takes a strip off one side of `rest`, and rules a line between the two.
Rect cut(Rect& rest, Side side, int depth) {
    const bool across = side == Side::Top || side == Side::Bottom;
    const bool near = side == Side::Left || side == Side::Top;
    int Rect::*const start = across ? &Rect::y : &Rect::x;
    int Rect::*const length = across ? &Rect::height : &Rect::width;
    Rect strip = rest;
    strip.*length = std::clamp(depth, 0, std::max(rest.*length - 1, 0));
    rest.*length -= strip.*length;
    rest.*start += near ? strip.*length : 0;
    strip.*start += near ? 0 : rest.*length;
    Rect line = strip;
    line.*start += near ? strip.*length - 1 : 0;
    line.*length = 1;
    ImGui::GetBackgroundDrawList()->AddRectFilled(topLeft(line), bottomRight(line),
                                                  ui::color::line);
    return strip;
}

/// The window has no background: clearing the frame has painted it, which a software driver does
/// far faster than it blends.
void beginPanel(const char* name, const Rect& area, ImGuiWindowFlags flags = 0) {
    ImGui::SetNextWindowPos(topLeft(area));
    ImGui::SetNextWindowSize(bottomRight(area) - topLeft(area));
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollWithMouse |
                     ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoBringToFrontOnFocus);
}

/// A grip along the panel's edge that faces the canvas. A double click makes `setting` automatic.
void splitter(const Rect& panel, Side side, float& setting) {
    Rect grip = panel;
    (side == Side::Bottom ? grip.height : grip.width) = pixels(5);
    grip.x = side == Side::Left ? panel.right() - grip.width : grip.x;
    const ImVec2 cursor = ImGui::GetCursorScreenPos();
    ImGui::PushClipRect(topLeft(grip), bottomRight(grip), false);
    ImGui::SetCursorScreenPos(topLeft(grip));
    ImGui::InvisibleButton("splitter", bottomRight(grip) - topLeft(grip));
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(side == Side::Bottom ? ImGuiMouseCursor_ResizeNS
                                                   : ImGuiMouseCursor_ResizeEW);
        ImGui::GetWindowDrawList()->AddRectFilled(topLeft(grip), bottomRight(grip),
                                                  ui::color::accentFill);
    }
    const ImVec2 mouse = ImGui::GetIO().MousePos;
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0)) {
        setting = 0;
    } else if (ImGui::IsItemActive() && ImGui::IsMouseDragging(0, 2)) {
        const ImVec2 far = bottomRight(panel) - mouse;
        const float depth = side == Side::Left    ? mouse.x - topLeft(panel).x
                            : side == Side::Right ? far.x
                                                  : far.y;
        setting = std::max(1.0F, std::round(depth / ui::Bridge::current().scale()));
    }
    ImGui::PopClipRect();
    ImGui::SetCursorScreenPos(cursor);
}

/// Never so deep that the window's centre is not canvas.
int panelDepth(float setting, int automatic, float least, int windowLength) {
    const int wanted = setting > 0 ? pixels(std::clamp(setting, least, 1e4F)) : automatic;
    return std::min(wanted, windowLength * 2 / 5);
}

} // namespace

void Workspace::drawLeft(Session& session, Rect area) {
    const Rect below = cut(area, Side::Bottom, session.stack ? pixels(232) : 0);
    beginPanel("left", area);
    splitter(area, Side::Left, session.settings.leftWidth);
    std::string& tab = session.settings.leftTab;
    ui::tabs({"Filters", "Compare", "Frames"}, tab);
    ImGui::BeginChild(tab.c_str());
    if (tab == "Filters") {
        drawFilters(session);
    } else if (tab == "Compare") {
        drawCompare(session);
    } else {
        frames_.draw(session);
    }
    ImGui::EndChild();
    ImGui::End();
    if (session.stack) {
        beginPanel("display", below);
        display_.draw(session);
        ImGui::End();
    }
}

void Workspace::drawRight(Session& session, const Rect& area) {
    beginPanel("right", area);
    splitter(area, Side::Right, session.settings.rightWidth);
    std::string& tab = session.settings.rightTab;
    ui::tabs({"Regions", "Sums", "Profile"}, tab);
    ImGui::BeginChild(tab.c_str());
    if (tab == "Regions") {
        regions_.draw(session, std::round(0.38F * ImGui::GetWindowHeight()));
        drawDetails(session);
    } else if (tab == "Sums") {
        drawSums(session);
    } else {
        drawProfile(session);
    }
    ImGui::EndChild();
    ImGui::End();
}

void Workspace::draw(Session& session, Canvas& canvas, Size window) {
    const document::Settings& settings = session.settings;
    const bool stacked = session.stack && session.stack->hasManyFrames();
    const bool plotted = session.showPlot && session.measurement && session.stack;
    Rect rest = Rect::of(window);
    const Rect menu = cut(rest, Side::Top, pixels(36));
    const Rect status = cut(rest, Side::Bottom, pixels(36));
    const int side = std::clamp(window.width / 4, pixels(326), pixels(380));
    const auto sideDepth = [&](float setting) {
        return settings.panels ? panelDepth(setting, side, 240, window.width) : 0;
    };
    const Rect left = cut(rest, Side::Left, sideDepth(settings.leftWidth));
    const Rect right = cut(rest, Side::Right, sideDepth(settings.rightWidth));
    const int bars = pixels(76);
    const Rect plot = cut(rest, Side::Bottom,
                          plotted ? panelDepth(settings.plotHeight, window.height * 3 / 11, 130,
                                               window.height - 2 * bars)
                                  : 0);
    const Rect transport = cut(rest, Side::Bottom, stacked ? pixels(38) : 0);
    session.view.setBounds(rest, session.stack ? session.frame()->image.format().size()
                                               : session.project.imageSize.value_or(Size{}));
    canvas.annotate(session);

    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                        {ui::px(8), (ui::px(36) - ImGui::GetFontSize()) / 2});
    beginPanel("menu", menu, ImGuiWindowFlags_MenuBar);
    drawMenuBar(session);
    ImGui::End();
    ImGui::PopStyleVar();
    if (settings.panels) {
        drawLeft(session, left);
        drawRight(session, right);
    }
    if (stacked) {
        beginPanel("transport", transport);
        drawTransport(session);
        ImGui::End();
    }
    if (plotted) {
        beginPanel("plot", plot);
        splitter(plot, Side::Bottom, session.settings.plotHeight);
        plot_.draw(session);
        ImGui::End();
    }
    if (!session.stack) {
        drawWelcome(session);
    }
    drawMessages(session);
    beginPanel("status", status);
    status_.draw(session, canvas.pixel());
    drawContextMenu(session, canvas.takeMenuRequest());
    fileDialog_.draw(session);
    drawPrompt(session);
    drawShortcuts(session);
    ImGui::End();
}

} // namespace txs::viewer
