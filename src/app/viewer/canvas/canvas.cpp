#include "viewer/canvas/canvas.hpp"

#include <cmath>
#include <utility>

#include "document/shapes.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/canvas/annotations.hpp"
#include "viewer/canvas/gauges.hpp"
#include "viewer/canvas/scene.hpp"
#include "viewer/canvas/score_marks.hpp"

namespace txs::viewer {

document::Pointer Canvas::pointer() const {
    // Just short of the window pixel's centre, so that at 1:1 it snaps to the pixel that it is on.
    return {look_.view.toImage({at_.x + 0.49, at_.y + 0.49}), ui::px(8) / look_.view.imageZoom(),
            (modifiers_ & GLFW_MOD_SHIFT) != 0, (modifiers_ & GLFW_MOD_CONTROL) != 0};
}

bool Canvas::onDivider() const {
    const std::optional<int> divider = look_.divider();
    const bool onGrip = std::abs(at_.y - look_.view.canvasCentre().y) < ui::px(20);
    return divider && std::abs(at_.x - *divider) < ui::px(onGrip ? 10 : 5) &&
           (onGrip || work_.tools.tool() == document::Tool::Select);
}

void Canvas::handle(const InputEvent& event) {
    using Kind = InputEvent::Kind;
    const Point before = std::exchange(at_, event.at);
    modifiers_ = event.modifiers;
    document::View& view = look_.view;
    if (event.kind == Kind::Scroll && work_.tools.brushing() &&
        (modifiers_ & GLFW_MOD_CONTROL) == 0) {
        work_.tools.brush.resize(gesture_ == Gesture::Tool ? 0 : event.scroll.y);
    } else if (event.kind == Kind::Scroll) {
        view.setZoom(view.zoom() * std::pow(2, event.scroll.y / 3), at_);
    } else if (event.kind == Kind::Press && !captured()) {
        press(event.code);
    } else if (event.kind == Kind::Release && event.code == button_) {
        release();
    } else if (gesture_ == Gesture::Pan) {
        view.pan({at_.x - before.x, at_.y - before.y});
    } else if (gesture_ == Gesture::Divider) {
        look_.split = std::clamp((at_.x - view.canvas().x) / view.canvas().width, 0.01, 0.99);
    } else if (gesture_ == Gesture::Tool) {
        work_.tools.move(pointer());
    }
}

void Canvas::press(int button) {
    button_ = button;
    pressedAt_ = at_;
    if (!work_.stack && work_.document().items.empty()) {
        return;
    }
    if (button != GLFW_MOUSE_BUTTON_LEFT) {
        gesture_ = Gesture::Pan;
    } else if (look_.cropping) {
        gesture_ = Gesture::Crop;
        crop_.press(at_);
    } else if (onDivider()) {
        gesture_ = Gesture::Divider;
    } else {
        work_.tools.frame =
            work_.stack ? work_.frame()->format().size() : work_.project.imageSize.value_or(Size{});
        gesture_ = work_.tools.press(pointer()) ? Gesture::Tool : Gesture::Pan;
    }
}

void Canvas::release() {
    const Gesture ended = std::exchange(gesture_, Gesture::None);
    if (ended == Gesture::Tool) {
        work_.tools.release(pointer());
    } else if (ended == Gesture::Crop) {
        crop_.release(at_);
    }
    if (ended != Gesture::Pan || document::distance(at_, pressedAt_) > ui::px(3)) {
        return;
    }
    if (button_ == GLFW_MOUSE_BUTTON_LEFT) {
        work_.editor.select({});
        look_.chosenObject = object_;
    } else if (button_ == GLFW_MOUSE_BUTTON_RIGHT && work_.tools.draft().empty()) {
        const document::Pointer here = pointer();
        const document::RegionId under =
            document::pickRegion(work_.editor.near(here.at, here.reach), here.at, here.reach / 2);
        if (under != 0 && !work_.editor.isSelected(under)) {
            work_.editor.select({under});
        }
        menuRequested_ = true;
    }
}

bool Canvas::takeMenuRequest() {
    return std::exchange(menuRequested_, false);
}

void Canvas::annotate(const Evaluation& live, const document::Settings& settings) {
    const Rect& area = look_.view.canvas();
    const bool over =
        captured() || (!ImGui::GetIO().WantCaptureMouse && at_.x >= area.x && at_.y >= area.y &&
                       at_.x < area.right() && at_.y < area.bottom());
    const document::Pointer here = pointer();
    std::optional<document::Hover> hover;
    pixel_ = {};
    cursor_ = 0;
    if (over && work_.stack) {
        const auto pixelOf = [&](const document::View& view, Size size) {
            const Point inside = document::withinLimits(view.toImage({at_.x + 0.49, at_.y + 0.49}));
            return intersect({static_cast<int>(std::floor(inside.x)),
                              static_cast<int>(std::floor(inside.y)), 1, 1},
                             Rect::of(size));
        };
        pixel_ = {pixelOf(look_.view, work_.frame()->format().size()),
                  pixelOf(look_.view.ofResult(), look_.view.shownSize())};
        if ((!captured() || work_.tools.brushing()) && !look_.cropping) {
            hover = work_.tools.hover(here);
        }
        const bool selecting = work_.tools.tool() == document::Tool::Select && !look_.cropping;
        cursor_ = gesture_ == Gesture::Divider || (!captured() && onDivider()) ? GLFW_HRESIZE_CURSOR
                  : gesture_ == Gesture::Pan || (hover && (hover->vertex || hover->line))
                      ? GLFW_HAND_CURSOR
                  : selecting ? GLFW_ARROW_CURSOR
                              : GLFW_CROSSHAIR_CURSOR;
    }

    object_ = {};
    if (const ObjectFigures* objects = live.results->objects.get();
        objects != nullptr && !pixel_.inImage.empty()) {
        if (const std::optional<std::size_t> under =
                objects->found->at(pixel_.inImage.x, pixel_.inImage.y)) {
            object_ = {objects->found, *under};
        }
    }
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.PushClipRect(topLeft(area), bottomRight(area));
    drawPixelValues(list, look_, *live.results, probe_);
    if (const FrameScore* score = live.results->score.get();
        score != nullptr && score->error.empty()) {
        drawScoredNames(list, look_.view, *score, settings.names, pixel_.inImage);
        drawScoreLegend(list, look_.view, *score);
    } else {
        drawRegionNames(list, look_.view, work_.editor, settings.names, hover ? hover->region : 0);
    }
    drawObjectNames(list, look_, *live.results, settings.names, object_);
    drawMarks(list, look_.view, work_, hover);
    if (!work_.tools.brushing() && work_.tools.tool() != document::Tool::Knife) {
        drawHandles(list, look_.view, work_.editor, here.reach);
    }
    drawDraft(list, look_.view, work_.tools, hover);
    if (work_.stack) {
        drawDivider(list, look_);
    }
    if (const std::optional<PixelSize> size = work_.pixelSize();
        size && work_.stack && look_.scaleBar) {
        drawScaleBar(list, look_.view, look_.view.moves() ? live.results->place.pixel : *size);
    }
    drawComparisonMarks(list, look_, *live.results);
    drawColorBar(list, look_, *live.results);
    if (look_.cropping) {
        crop_.draw(list, at_);
    }
    list.PopClipRect();
}

} // namespace txs::viewer
