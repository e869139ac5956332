#pragma once

#include <optional>

#include "document/crop_drag.hpp"
#include "viewer/session/look.hpp"
#include "viewer/session/work.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {

/// Sets the rectangle of the step that Look::cropping names, by one drag over that step's input.
/// Places are the window's.
class CropOverlay {
public:
    CropOverlay(Work& work, Look& look) : work_(work), look_(look) {}

    void press(Point at);
    void release(Point at);
    void draw(ImDrawList& list, Point pointer) const;

private:
    [[nodiscard]] Rect shownCrop(Point pointer) const;

    Work& work_;
    Look& look_;
    std::optional<document::CropDrag> drag_;
};

} // namespace txs::viewer
