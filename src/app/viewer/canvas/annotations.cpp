#include "viewer/canvas/annotations.hpp"

#include <cmath>
#include <numbers>

#include "document/crowd.hpp"
#include "document/paths.hpp"
#include "document/shapes.hpp"
#include "viewer/canvas/scene.hpp"
#include "viewer/ui/legends.hpp"
#include "viewer/ui/tag_room.hpp"

namespace txs::viewer {
namespace {

using ui::px;
using ui::rgb;

/// More than this many would hide the picture.
constexpr std::size_t mostNames = 40;
constexpr std::size_t mostHandles = 1500;

bool onCanvas(const document::View& view, ImVec2 at) {
    const ImVec2 low = topLeft(view.canvas());
    const ImVec2 high = bottomRight(view.canvas());
    return at.x >= low.x && at.y >= low.y && at.x <= high.x && at.y <= high.y;
}

void drawHandle(ImDrawList& list, ImVec2 at, float radius, ImU32 color) {
    const ImVec2 centre(std::round(at.x), std::round(at.y));
    const ImVec2 reach(radius, radius);
    const ImVec2 rim(px(1), px(1));
    list.AddRectFilled(centre - reach - rim, centre + reach + rim, rgb(0x101010));
    list.AddRectFilled(centre - reach, centre + reach, color);
}

} // namespace

void drawPixelValues(ImDrawList& list, const Look& look, const Results& results,
                     PixelProbe& probe) {
    const ImVec2 letter = ui::measure("0", ui::Font::Mono);
    if (look.view.zoom() < 4 * letter.x) {
        return;
    }
    for (const Picture& picture : picturesOf(look, results)) {
        const document::View& view = picture.view;
        const ImageFormat& format = picture.image->format;
        const auto& channels = picture.display.channels;
        const auto shown = std::ranges::find_if(channels, &document::ChannelDisplay::shown);
        const int chosen = picture.display.channel;
        const bool skips = format.channels > 4 && shown != channels.end();
        const int first =
            std::clamp(chosen < 0 && skips ? static_cast<int>(shown - channels.begin()) : chosen, 0,
                       format.channels - 1);
        const int lines = chosen >= 0 ? 1 : std::min(format.channels - first, 4);
        const float letters = format.type == SampleType::U8    ? 4
                              : format.type == SampleType::U16 ? 6
                                                               : 9;
        const Rect area = intersect(view.visiblePixels(), Rect::of(format.size()));
        if (area.empty() || view.zoom() < std::max(letters * letter.x,
                                                   static_cast<float>(lines) * letter.y + px(6))) {
            continue;
        }
        const ImageView pixels = probe.read(results, picture.image, area);
        if (picture.coarse || pixels.data == nullptr) {
            continue;
        }
        list.PushClipRect({static_cast<float>(picture.left), 0},
                          {static_cast<float>(picture.right), 1e5F}, true);
        for (int i = 0; i < area.area(); ++i) {
            const int x = i % area.width;
            const int y = i / area.width;
            ImVec2 at = toVec(view.toWindow({area.x + x + 0.5, area.y + y + 0.5}));
            at.y -= static_cast<float>(lines) * letter.y / 2;
            for (int channel = first; channel < first + lines; ++channel, at.y += letter.y) {
                const std::string value = ui::brief(sampleAt(pixels, x, y, channel), 4);
                const float half = static_cast<float>(value.size()) * letter.x / 2 + px(1);
                list.AddRectFilled(at - ImVec2(half, 0), at + ImVec2(half, letter.y), rgb(0, 150));
                ui::drawText(list, at, {0.5F, 0}, value, channelColor(format, channel),
                             ui::Font::Mono);
            }
        }
        list.PopClipRect();
    }
}

void drawRegionNames(ImDrawList& list, const document::View& view, const document::Editor& editor,
                     bool all, document::RegionId hovered) {
    const auto place = [&](const document::Item& item) {
        const Rect box = view.boxInWindow(item.bounds);
        const ImVec2 at = topLeft(box) + ImVec2(static_cast<float>(box.width) / 2, 0);
        // One at the canvas's top has its name inside it.
        const float edge = topLeft(view.canvas()).y;
        return ImVec2(at.x, at.y < edge ? at.y - px(5) : std::max(at.y - px(5), edge + px(20)));
    };
    std::vector<const document::Item*> named;
    const double leastSide = std::min(px(20) / view.imageZoom(), 1e9);
    for (const document::Item* item :
         editor.index()->shownIn(document::areaInView(view), static_cast<int>(leastSide))) {
        if (all && named.size() <= mostNames && onCanvas(view, place(*item)) &&
            item->bounds.width * view.imageZoom() >=
                std::max(px(20), 0.7F * ui::measure(item->region->name, ui::Font::Small).x)) {
            named.push_back(item);
        }
    }
    if (named.size() > mostNames) {
        named.clear();
    }
    for (const document::Item* item : {editor.selected(), editor.document().find(hovered)}) {
        if (item != nullptr && item->shown() && (all || item->id == hovered)) {
            std::erase(named, item);
            named.push_back(item);
        }
    }
    // The last come first, and a name that would lie on another is left out.
    ui::TagRoom room;
    for (auto item = named.rbegin(); item != named.rend(); ++item) {
        const std::string_view name = (*item)->region->name;
        room.draw(list, place(**item), {0.5F, 1}, name.substr(0, name.find('\n')),
                  rgb(lightened((*item)->color())));
    }
}

void drawHandles(ImDrawList& list, const document::View& view, const document::Editor& editor,
                 double reach) {
    const document::Item* item = editor.selected();
    if (item == nullptr || !document::Tools::hasHandles(*item, reach)) {
        return;
    }
    std::vector<ImVec2> handles;
    std::size_t crowded = 0;
    for (const Part& part : item->region->parts) {
        if (const auto shape = shapeOf(part); shape && shape->kind == Shape::Kind::Ellipse) {
            list.AddRect(toVec(view.toWindow(shape->low)), toVec(view.toWindow(shape->high)),
                         rgb(0xffffff, 90));
        }
        document::forEachHandleRing(part, [&](std::size_t, const Ring& ring) {
            for (std::size_t i = 0; i < ring.size() && handles.size() <= mostHandles; ++i) {
                const ImVec2 at = toVec(view.toWindow(ring[i]));
                if (onCanvas(view, at)) {
                    const ImVec2 step = at - (handles.empty() ? ImVec2() : handles.back());
                    crowded += std::hypot(step.x, step.y) < px(18) ? 1U : 0U;
                    handles.push_back(at);
                }
            }
        });
    }
    const bool small = std::max(item->bounds.width, item->bounds.height) < 8 * reach;
    const float radius = 2 * crowded > handles.size() ? px(1) : small ? px(2) : px(3);
    for (std::size_t i = 0; handles.size() <= mostHandles && i < handles.size(); ++i) {
        drawHandle(list, handles[i], radius, rgb(0xffffff));
    }
    if (const auto& vertex = editor.selectedVertex()) {
        const Point at = *document::findVertex(editor.document(), *vertex);
        drawHandle(list, toVec(view.toWindow(at)), px(5), ui::color::accent);
    }
}

void drawDraft(ImDrawList& list, const document::View& view, const document::Tools& tools,
               const std::optional<document::Hover>& hover) {
    const auto place = [&](Point at) { return toVec(view.toWindow(at)); };
    const bool polygon = tools.tool() == document::Tool::Polygon;
    const bool knife = tools.tool() == document::Tool::Knife;
    const ImU32 color =
        tools.role == document::ShapeRole::Hole || knife ? ui::color::error : ui::color::accent;
    std::vector<ImVec2> points;
    for (const Point at : tools.draft()) {
        points.push_back(place(at));
    }
    if (tools.brushing() && hover) {
        const double radius = tools.brush.size / 2.0;
        constexpr int corners = 48;
        for (int corner = 0; corner < corners; ++corner) {
            const double angle = 2 * std::numbers::pi * corner / corners;
            points.push_back(place({hover->snapped.x + radius * std::cos(angle),
                                    hover->snapped.y + radius * std::sin(angle)}));
        }
        list.AddPolyline(points.data(), corners, rgb(0, 140), ImDrawFlags_Closed, px(3));
        list.AddPolyline(points.data(), corners,
                         tools.tool() == document::Tool::Brush ? rgb(0xffffff) : ui::color::error,
                         ImDrawFlags_Closed, px(1));
        return;
    }
    const std::size_t placed = points.size();
    if (polygon && hover && placed > 0) {
        points.push_back(hover->closes ? points.front() : place(hover->snapped));
    }
    const int count = static_cast<int>(points.size());
    const ImDrawFlags closed = polygon || knife ? ImDrawFlags_None : ImDrawFlags_Closed;
    list.AddPolyline(points.data(), count, rgb(0, 140), closed, px(4));
    list.AddPolyline(points.data(), count, color, closed, px(2));
    for (std::size_t i = 0; polygon && i < placed; ++i) {
        const bool closing = i == 0 && hover && hover->closes;
        drawHandle(list, points[i], closing ? px(6) : px(3),
                   closing ? ui::color::good : rgb(0xffffff));
    }
    if (!hover || hover->closes) {
        return;
    }
    if (hover->vertex) {
        drawHandle(list, place(hover->vertex->at), px(4), ui::color::warning);
    } else if (hover->edge) {
        list.AddCircleFilled(place(hover->edge->at), px(6), rgb(0x101010));
        ui::drawText(list, place(hover->edge->at), {0.5F, 0.55F}, "+", rgb(0xffffff));
    } else if (tools.tool() != document::Tool::Select && tools.tool() != document::Tool::Line &&
               tools.tool() != document::Tool::Wand && !knife) {
        drawHandle(list, place(hover->snapped), px(2), color);
    }
}

void drawDivider(ImDrawList& list, const Look& look) {
    const std::optional<int> divider = look.divider();
    if (!divider) {
        return;
    }
    const ImVec2 grip(static_cast<float>(*divider), toVec(look.view.canvasCentre()).y);
    list.AddRectFilled({grip.x - px(1), 0}, {grip.x + px(1), 1e5F}, rgb(0xffffff, 220));
    list.AddRectFilled(grip - ImVec2(px(5), px(18)), grip + ImVec2(px(5), px(18)), ui::color::text,
                       px(5));
    const bool wipe = look.layout == Layout::Wipe;
    ui::drawTag(list, grip - ImVec2(px(12), 0), {1, 0.5F}, wipe ? "A" : "Before", ui::color::text);
    ui::drawTag(list, grip + ImVec2(px(12), 0), {0, 0.5F}, wipe ? "B" : "After", ui::color::text);
}

void drawComparisonMarks(ImDrawList& list, const Look& look, const Results& results) {
    const Comparison& comparison = results.comparison;
    const document::View view = look.view.ofResult();
    if (!look.comparing() || !comparison.rival) {
        return;
    }
    if (look.layout != Layout::Wipe) {
        const Frame* file = comparison.partner.frame.get();
        const std::string words = look.layout == Layout::Difference ? "|A − B|"
                                  : !look.showsB ? "A   " + document::fileName(results.frame->path)
                                  : file != nullptr ? "B   " + document::fileName(file->path)
                                                    : "B";
        // The channels' switches have the other corner.
        const ImVec2 corner(bottomRight(view.canvas()).x, topLeft(view.canvas()).y);
        ui::drawTag(list, corner + ImVec2(-px(10), px(10)), {1, 0}, words,
                    look.layout == Layout::Flip && look.showsB ? ui::color::warning
                                                               : ui::color::text,
                    ui::Font::Body);
    }
    const std::optional<engine::PixelPlace> worst =
        comparison.errors ? comparison.errors->of(look.display.channel).worst() : std::nullopt;
    if (worst && (look.marksWorst || look.layout == Layout::Difference)) {
        const ImVec2 centre = toVec(view.toWindow({worst->x + 0.5, worst->y + 0.5}));
        const float half = std::max(px(7), static_cast<float>(view.zoom()) / 2 + px(1));
        const ImVec2 reach(half, half);
        list.AddRect(centre - reach, centre + reach, rgb(0, 160), 0, 0, px(4));
        list.AddRect(centre - reach, centre + reach, rgb(0xffffff), 0, 0, px(2));
    }
}

void drawColorBar(ImDrawList& list, const Look& look, const Results& results) {
    const std::vector<Picture> pictures = picturesOf(look, results);
    if (pictures.empty()) {
        return;
    }
    const document::Display& display = pictures.back().display;
    if (display.map == document::ColorMap::Grey || !display.mapped(pictures.back().image->format)) {
        return;
    }
    const ImVec2 end = bottomRight(look.view.canvas()) - ImVec2(px(18), px(34));
    const ImVec2 start = end - ImVec2(px(170), px(10));
    list.AddRectFilled(start - ImVec2(px(8), px(8)), end + ImVec2(px(8), px(24)), ui::color::scrim,
                       px(6));
    drawColorRamp(list, start, end, display);
    for (const float share : {0.0F, 0.5F, 1.0F}) {
        ui::drawText(list, {std::lerp(start.x, end.x, share), end.y + px(4)}, {share, 0},
                     ui::brief(display.valueAt(share), 4), ui::color::text);
    }
}

} // namespace txs::viewer
