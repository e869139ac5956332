#include "viewer/workspace.hpp"

#include <utility>

#include "viewer/panels/chain_editor.hpp"
#include "viewer/session/options.hpp"
#include "viewer/ui/bridge.hpp"

namespace txs::viewer {
namespace {

enum class Side : std::uint8_t { Left, Right, Top, Bottom };

constexpr float barHeight = 30;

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
    if (strip.empty()) {
        return strip;
    }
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

Workspace::Workspace(Session& session, Canvas& canvas, Actions& actions)
    : session_(session), canvas_(canvas), actions_(actions), sidebar_(session, actions) {
    Work& work = session.work;
    const Evaluation& live = session.live;
    palette_ = commandPalette(work.editor, session.settings.recent, session.dialogs, actions);
    plot_ = plotPanel(session.measuring, work, live, actions);
    status_ = statusBar(work, live, session.tasks, session.look.view, canvas.pixel(),
                        session.settings, actions);
    classPicker_ = classPicker(work, session.dialogs);
    scaleDialog_ = scaleDialog(work, session.dialogs);
    optionsDialog_ = optionsDialog(
        session.dialogs, [&session] { return readingOptions(session); },
        [&session](const engine::OptionTexts& texts) { changeReadingOptions(session, texts); });
    fileDialog_ = fileDialog(session.dialogs, work, session.tasks, actions);
}

void Workspace::placeCanvas(const Rect& canvas, Size window) {
    const Work& work = session_.work;
    document::View& view = session_.look.view;
    const bool panelMoved = std::exchange(window_, window) == window && canvas != view.canvas();
    const Point before = view.toWindow({});
    view.setBounds(canvas, work.stack ? work.frame()->format().size()
                                      : work.project.imageSize.value_or(Size{}));
    if (const Results& results = *session_.live.results; results.processed || !work.stack) {
        view.follow(work.stack ? results.ground.movement : std::nullopt, results.ground.frame);
    }
    // What the user has zoomed to stays where it is on the screen.
    if (panelMoved && !view.fitted()) {
        const Point after = view.toWindow({});
        view.pan({before.x - after.x, before.y - after.y});
    }
}

void Workspace::draw(Size window) {
    session_.dialogs.dropTargets.clear();
    document::Settings& settings = session_.settings;
    const Work& work = session_.work;
    document::View& view = session_.look.view;
    const bool stacked = work.stack && (work.stack->hasManyFrames() || work.frame()->projection);
    const bool plotted = session_.measuring.showPlot && session_.measuring.latest && work.stack;
    Rect rest = Rect::of(window);
    const Rect menu = cut(rest, Side::Top, pixels(barHeight));
    const Rect status = cut(rest, Side::Bottom, pixels(barHeight));
    sidebar_.follow();
    // One column leaves the canvas 70% of a 1280x720 window, and more of a larger one.
    const int side = std::clamp(window.width / 5, pixels(300), pixels(400));
    const auto sideDepth = [&](bool left, float setting) {
        return sidebar_.occupies(left) ? panelDepth(setting, side, 240, window.width) : 0;
    };
    const Rect left = cut(rest, Side::Left, sideDepth(true, settings.leftWidth));
    const Rect right = cut(rest, Side::Right, sideDepth(false, settings.rightWidth));
    const int bars = pixels(barHeight + 4);
    const Rect plot = cut(rest, Side::Bottom,
                          plotted ? panelDepth(settings.plotHeight, window.height * 3 / 11, 130,
                                               window.height - 2 * bars)
                                  : 0);
    const Rect transport = cut(rest, Side::Bottom, stacked ? pixels(38) : 0);
    placeCanvas(rest, window);
    canvas_.annotate(session_.live, settings);

    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                        {ui::px(8), (ui::px(barHeight) - ImGui::GetFontSize()) / 2});
    beginPanel("menu", menu, ImGuiWindowFlags_MenuBar);
    drawMenuBar(settings, actions_);
    ImGui::End();
    ImGui::PopStyleVar();
    if (!left.empty()) {
        beginPanel("left", left);
        splitter(left, Side::Left, settings.leftWidth);
        sidebar_.draw(true);
        ImGui::End();
    }
    if (!right.empty()) {
        beginPanel("right", right);
        splitter(right, Side::Right, settings.rightWidth);
        sidebar_.draw(false);
        ImGui::End();
    }
    if (stacked) {
        beginPanel("transport", transport);
        drawTransport(work, actions_);
        ImGui::End();
    }
    if (plotted) {
        beginPanel("plot", plot);
        splitter(plot, Side::Bottom, settings.plotHeight);
        plot_();
        ImGui::End();
    }
    if (!work.stack) {
        drawWelcome(work, view, settings.recent, actions_);
    }
    if (work.stack) {
        drawPictureLegend(rest, session_.look.display, *session_.live.results);
        drawLevelTag(session_.look, *session_.live.results);
    }
    drawShaderPoints(session_.work, view);
    drawMessages(rest, work.stack.get(), session_.live, session_.notices, session_.recovery,
                 actions_);
    beginPanel("status", status);
    status_();
    drawContextMenu(actions_, canvas_.takeMenuRequest());
    palette_();
    classPicker_();
    scaleDialog_();
    optionsDialog_();
    fileDialog_();
    drawPrompt(session_.dialogs, actions_);
    drawShortcuts(session_.dialogs);
    ImGui::End();
}

} // namespace txs::viewer
