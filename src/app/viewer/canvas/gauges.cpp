#include "viewer/canvas/gauges.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/figure/figure.hpp"
#include "engine/figure/scale_bar.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/ui/tag_room.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// Each step on its own, since ImGui's joints shoot out at a sharp turn.
void drawSteps(ImDrawList& list, const std::vector<ImVec2>& points, ImU32 color, float width) {
    for (std::size_t end = 1; end < points.size(); ++end) {
        list.AddLine(points[end - 1], points[end], color, width);
    }
}

void drawLine(ImDrawList& list, const std::vector<ImVec2>& points, float band, ImU32 color,
              bool selected) {
    constexpr std::size_t mostKnots = 200;
    if (band > px(3)) {
        drawSteps(list, points, (color & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 60), band);
    }
    drawSteps(list, points, ui::rgb(0, 150), px(selected ? 4 : 3));
    drawSteps(list, points, color, px(selected ? 2 : 1));
    for (std::size_t index = 0; selected && points.size() <= mostKnots && index < points.size();
         ++index) {
        list.AddCircleFilled(points[index], px(5), ui::rgb(0x101010));
        // The profile starts at the one that is filled.
        index == 0 ? list.AddCircleFilled(points[index], px(4), ui::rgb(0xffffff))
                   : list.AddCircle(points[index], px(3.5F), ui::rgb(0xffffff), 0, px(1));
    }
}

} // namespace

void drawMarks(ImDrawList& list, const document::View& view, const Work& work,
               const std::optional<document::Hover>& hover) {
    const std::vector<Mark>& marks = work.document().marks;
    const std::optional<PixelSize> pixel = work.pixelSize();
    for (std::size_t index = 0; index < marks.size(); ++index) {
        const std::optional<Mark> placed = work.editor.placed(marks[index]);
        if (!placed) {
            continue;
        }
        const Mark& mark = *placed;
        const ImU32 color =
            ui::rgb(engine::plainOutlineColor, work.isHere(mark.position) ? 255 : 70);
        std::vector<ImVec2> points;
        for (const Point at : mark.points) {
            points.push_back(toVec(view.toWindow(document::onPicture(at))));
        }
        if (mark.kind == Mark::Kind::Points) {
            for (const ImVec2 at : points) {
                list.AddCircle(at, px(3), color, 8, px(1));
            }
            continue;
        }
        const bool selected = work.editor.selectedMark() == index;
        drawLine(list, points, static_cast<float>(mark.width * view.imageZoom()), color, selected);
        if (!points.empty() && (selected || (hover && hover->line && hover->line->mark == index))) {
            const ImVec2 top = *std::ranges::min_element(points, {}, &ImVec2::y);
            ui::drawTag(
                list, top - ImVec2(0, px(10)), {0.5F, 1},
                fmt::format("{} {}",
                            ui::brief(document::lengthOf(mark, pixel.value_or(PixelSize{})), 4),
                            pixel ? pixel->unit : "pixels"),
                color);
        }
    }
}

void drawObjectNames(ImDrawList& list, const Look& look, const Results& results, bool all,
                     const ChosenObject& hovered) {
    constexpr std::size_t mostNumbers = 40;
    if (!results.objects) {
        return;
    }
    const FoundObjects& found = *results.objects->found;
    const document::View& view = look.view;
    const Rect visible = view.visiblePixels();
    std::vector<std::size_t> named;
    for (std::size_t index = 0; all && index < found.bounds.size() && named.size() <= mostNumbers;
         ++index) {
        if (!intersect(found.bounds[index], visible).empty()) {
            named.push_back(index);
        }
    }
    if (named.size() > mostNumbers) {
        named.clear();
    }
    if (const std::optional<std::size_t> under = hovered.in(results)) {
        named.push_back(*under);
    }
    if (const std::optional<std::size_t> chosen = look.chosenObject.in(results)) {
        const Rect box = view.boxInWindow(found.bounds[*chosen]).grown(static_cast<int>(px(4)));
        list.AddRect(topLeft(box), bottomRight(box), ui::rgb(0xffffff), px(3), 0, px(2));
        named.push_back(*chosen);
    }
    ui::TagRoom room;
    // The chosen one and the one under the pointer are last, and have the first claim.
    std::ranges::reverse(named);
    for (const std::size_t index : named) {
        const Rect box = view.boxInWindow(found.bounds[index]);
        room.draw(list, topLeft(box) + ImVec2(static_cast<float>(box.width) / 2, -px(5)), {0.5F, 1},
                  found.regions[index].name, ui::rgb(engine::plainOutlineColor));
    }
}

void drawScaleBar(ImDrawList& list, const document::View& view, const PixelSize& pixel) {
    // A perspective warp leaves no one size of a pixel.
    if (pixel.unit.empty()) {
        return;
    }
    const engine::ScaleBar bar = engine::scaleBarWithin(px(150) / view.zoom(), pixel);
    const float length = std::round(static_cast<float>(bar.pixels * view.zoom()));
    const ImVec2 label = ui::measure(bar.label, ui::Font::Small);
    const float width = std::max(length, label.x);
    const ImVec2 start(topLeft(view.canvas()).x + px(18), bottomRight(view.canvas()).y - px(18));
    list.AddRectFilled(start - ImVec2(px(8), label.y + px(12)),
                       start + ImVec2(width + px(8), px(8)), ui::color::scrim, px(6));
    list.AddRectFilled(start - ImVec2(0, px(4)), start + ImVec2(length, 0), ui::color::text);
    ui::drawText(list, start + ImVec2(std::round(width / 2), -px(7)), {0.5F, 1}, bar.label,
                 ui::color::text);
}

} // namespace txs::viewer
