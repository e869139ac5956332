#include "viewer/canvas/canvas.hpp"

#include <cmath>
#include <utility>

#include "document/shapes.hpp"
#include "viewer/canvas/annotations.hpp"
#include "viewer/canvas/scene.hpp"

namespace txs::viewer {

document::Pointer Canvas::pointer(const Session& session) const {
    // Just short of the window pixel's centre, so that at 1:1 it snaps to the pixel that it is on.
    return {session.view.toImage({at_.x + 0.49, at_.y + 0.49}), ui::px(8) / session.view.zoom(),
            (modifiers_ & GLFW_MOD_SHIFT) != 0, (modifiers_ & GLFW_MOD_CONTROL) != 0};
}

bool Canvas::onDivider(const Session& session) const {
    const std::optional<int> divider = dividerOf(session);
    const bool onGrip = std::abs(at_.y - session.view.canvasCentre().y) < ui::px(20);
    return divider && std::abs(at_.x - *divider) < ui::px(onGrip ? 10 : 5) &&
           (onGrip || session.tools.tool() == document::Tool::Select);
}

void Canvas::handle(Session& session, const InputEvent& event) {
    using Kind = InputEvent::Kind;
    const Point before = std::exchange(at_, event.at);
    modifiers_ = event.modifiers;
    document::View& view = session.view;
    if (event.kind == Kind::Scroll) {
        view.setZoom(view.zoom() * std::pow(2, event.scroll.y / 3), at_);
    } else if (event.kind == Kind::Press && !captured()) {
        press(session, event.code);
    } else if (event.kind == Kind::Release && event.code == button_) {
        release(session);
    } else if (gesture_ == Gesture::Pan) {
        view.pan({at_.x - before.x, at_.y - before.y});
    } else if (gesture_ == Gesture::Divider) {
        session.split = std::clamp((at_.x - view.canvas().x) / view.canvas().width, 0.01, 0.99);
    } else if (gesture_ == Gesture::Tool) {
        session.tools.move(pointer(session));
    }
}

void Canvas::press(Session& session, int button) {
    button_ = button;
    pressedAt_ = at_;
    if (!session.stack && session.document().items.empty()) {
        return;
    }
    if (button != GLFW_MOUSE_BUTTON_LEFT) {
        gesture_ = Gesture::Pan;
    } else if (onDivider(session)) {
        gesture_ = Gesture::Divider;
    } else {
        gesture_ = session.tools.press(pointer(session)) ? Gesture::Tool : Gesture::Pan;
    }
}

void Canvas::release(Session& session) {
    const Gesture ended = std::exchange(gesture_, Gesture::None);
    if (ended == Gesture::Tool) {
        session.tools.release(pointer(session));
    }
    if (ended != Gesture::Pan || document::distance(at_, pressedAt_) > ui::px(3)) {
        return;
    }
    if (button_ == GLFW_MOUSE_BUTTON_LEFT) {
        session.editor.select({});
    } else if (button_ == GLFW_MOUSE_BUTTON_RIGHT && session.tools.draft().empty()) {
        const document::Pointer here = pointer(session);
        const document::RegionId under =
            document::pickRegion(session.document().items, here.at, here.reach / 2);
        if (under != 0 && !session.editor.isSelected(under)) {
            session.editor.select({under});
        }
        menuRequested_ = true;
    }
}

bool Canvas::takeMenuRequest() {
    return std::exchange(menuRequested_, false);
}

void Canvas::annotate(Session& session) {
    const Rect& area = session.view.canvas();
    const bool over =
        captured() || (!ImGui::GetIO().WantCaptureMouse && at_.x >= area.x && at_.y >= area.y &&
                       at_.x < area.right() && at_.y < area.bottom());
    const document::Pointer here = pointer(session);
    std::optional<document::Hover> hover;
    pixel_.reset();
    cursor_ = 0;
    if (over && session.stack) {
        const Point inside = document::withinLimits(here.at);
        const Rect under{static_cast<int>(std::floor(inside.x)),
                         static_cast<int>(std::floor(inside.y)), 1, 1};
        if (!intersect(under, Rect::of(session.frame()->image.format().size())).empty()) {
            pixel_ = under;
        }
        if (!captured()) {
            hover = session.tools.hover(here);
        }
        const bool selecting = session.tools.tool() == document::Tool::Select;
        cursor_ = gesture_ == Gesture::Divider || (!captured() && onDivider(session))
                      ? GLFW_HRESIZE_CURSOR
                  : gesture_ == Gesture::Pan || (hover && hover->vertex) ? GLFW_HAND_CURSOR
                  : selecting                                            ? GLFW_ARROW_CURSOR
                                                                         : GLFW_CROSSHAIR_CURSOR;
    }

    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.PushClipRect(topLeft(area), bottomRight(area));
    drawPixelValues(list, session, probe_);
    drawRegionNames(list, session, hover ? hover->region : 0);
    drawHandles(list, session, here.reach);
    drawDraft(list, session, hover);
    drawDivider(list, session);
    drawColorBar(list, session);
    if (session.settings.timings && session.stack) {
        drawTimings(list, session);
    }
    list.PopClipRect();
}

} // namespace txs::viewer
