#include "viewer/canvas/crop_overlay.hpp"

#include <array>

namespace txs::viewer {

Rect CropOverlay::shownCrop(Point pointer) const {
    const document::View view = look_.view.ofResult();
    const FilterChain& chain = work_.document().recipe.chain;
    // An undo may have taken the step away since the session last looked.
    return *look_.cropping >= chain.size() ? Rect{}
           : drag_                         ? drag_->at(view.toImage(pointer))
                   : document::cropOf(chain[*look_.cropping], view.shownSize());
}

void CropOverlay::press(Point at) {
    const document::View view = look_.view.ofResult();
    drag_.reset();
    drag_ = document::CropDrag(shownCrop(at), view.shownSize(), view.toImage(at),
                               ui::px(8) / view.zoom());
}

void CropOverlay::release(Point at) {
    if (const Rect area = look_.cropping ? shownCrop(at) : Rect{}; !area.empty()) {
        Recipe recipe = work_.document().recipe;
        document::setCrop(recipe.chain.at(*look_.cropping), area);
        work_.editor.setRecipe(std::move(recipe));
        look_.cropping.reset();
    }
    drag_.reset();
}

void CropOverlay::draw(ImDrawList& list, Point pointer) const {
    const document::View view = look_.view.ofResult();
    const Rect area = shownCrop(pointer);
    const ImVec2 from = toVec(view.toWindow({1.0 * area.x, 1.0 * area.y}));
    const ImVec2 to = toVec(view.toWindow({1.0 * area.right(), 1.0 * area.bottom()}));
    const ImVec2 low = topLeft(view.canvas());
    const ImVec2 high = bottomRight(view.canvas());
    for (const auto& [start, end] :
         std::array<std::array<ImVec2, 2>, 4>{{{low, {high.x, from.y}},
                                               {ImVec2(low.x, to.y), high},
                                               {ImVec2(low.x, from.y), {from.x, to.y}},
                                               {ImVec2(to.x, from.y), {high.x, to.y}}}}) {
        list.AddRectFilled(start, end, ui::rgb(0, 150));
    }
    list.AddRect(from, to, ui::color::accent, 0, 0, ui::px(2));
    ui::drawTag(list, {(low.x + high.x) / 2, low.y + ui::px(12)}, {0.5F, 0},
                drag_ ? fmt::format("{} × {}", area.width, area.height)
                      : "Drag a rectangle to keep, or one of its sides. Esc cancels.",
                ui::color::text, ui::Font::Body);
}

} // namespace txs::viewer
