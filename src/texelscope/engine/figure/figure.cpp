#include "engine/figure/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "engine/figure/lettering.hpp"

namespace txs::engine {
namespace {

void paintRun(MutableImageView picture, const Span& span, std::uint32_t color) {
    std::uint8_t* part = picture.row<std::uint8_t>(span.y) + std::ptrdiff_t{3} * span.begin;
    for (int x = span.begin; x < span.end; ++x) {
        for (const unsigned shift : {16U, 8U, 0U}) {
            *part++ = static_cast<std::uint8_t>(color >> shift);
        }
    }
}

/// The mask's pixels in a panel's, which it may pass.
SpanMask inPanel(const SpanMask& mask, const FigureLayout& layout) {
    const int zoom = layout.zoom;
    SpanMask large;
    for (auto row = mask.spans.begin(); row != mask.spans.end();) {
        const auto end =
            std::find_if(row, mask.spans.end(), [&](const Span& span) { return span.y != row->y; });
        for (int copy = 0; copy < zoom; ++copy) {
            for (auto span = row; span != end; ++span) {
                large.spans.push_back({(span->y - layout.area.y) * zoom + copy,
                                       (span->begin - layout.area.x) * zoom,
                                       (span->end - layout.area.x) * zoom});
            }
        }
        row = end;
    }
    return large;
}

/// Within the outermost of the pixels that are measured.
void drawRim(MutableImageView picture, const FigureLayout& layout, const Region& region, int width,
             std::uint32_t color) {
    // Where the figure cuts a region, there is no rim.
    const SpanMask pixels = inPanel(
        rasterize(region, intersect(layout.area.grown(width), pixelBounds(region))), layout);
    for (int depth = 1; depth <= width && !pixels.spans.empty(); ++depth) {
        for (const auto& [dx, dy] : {std::pair{depth, 0}, {-depth, 0}, {0, depth}, {0, -depth}}) {
            const SpanMask rim =
                without(pixels, pixels.moved(dx, dy)).clipped(Rect::of(picture.format.size()));
            for (const Span& span : rim.spans) {
                paintRun(picture, span, color);
            }
        }
    }
}

void drawMark(MutableImageView picture, const FigureLayout& layout, const Mark& mark, int width,
              std::uint32_t color) {
    const bool line = mark.kind == Mark::Kind::Line;
    std::vector<Stroke> strokes(1);
    for (const Point& point : mark.points) {
        // Whole coordinates are the centres of pixels.
        const Point at{(point.x + 0.5 - layout.area.x) * layout.zoom,
                       (point.y + 0.5 - layout.area.y) * layout.zoom};
        line ? strokes.front().push_back(at) : strokes.push_back({at, at});
    }
    drawStrokes(picture, strokes, line ? width : 2 * width + 1, color);
}

void enlarge(ImageView from, MutableImageView into, int zoom) {
    for (int y = 0; y < into.format.height; ++y) {
        const std::uint8_t* source = from.row<std::uint8_t>(y / zoom);
        auto* target = into.row<std::uint8_t>(y);
        if (zoom == 1 || y % zoom > 0) {
            std::memcpy(target, zoom == 1 ? source : into.row<std::uint8_t>(y - 1),
                        into.format.rowBytes());
            continue;
        }
        for (int x = 0; x < into.format.width; ++x, target += 3) {
            std::memcpy(target, source + std::ptrdiff_t{3} * (x / zoom), 3);
        }
    }
}

int letterHeightFor(Size panel) {
    return std::max(8, std::min(panel.width, panel.height) / 32);
}

ScaleBar barFor(const FigureStyle& style, const PixelSize& pixel, int width) {
    if (!style.barLength) {
        return scaleBarWithin(width / 4.0, pixel);
    }
    const std::optional<double> length =
        style.barUnit.empty() ? style.barLength
                              : convertLength(*style.barLength, style.barUnit, pixel.unit);
    if (!length) {
        throw Error(
            fmt::format("its pixel size is in {}; give the bar's length in that unit", pixel.unit));
    }
    return scaleBarOf(*length, pixel);
}

Lettering labelOf(const ScaleBar& bar, int height) {
    const std::optional<Lettering> label = letter(bar.label, height);
    if (!label) {
        throw Error(fmt::format("the scale bar cannot be lettered '{}'; give the pixel size in a "
                                "unit such as um or mm, or leave the bar out",
                                bar.label));
    }
    return *label;
}

/// In the bottom right corner, with its label above it.
void drawBar(MutableImageView picture, const ScaleBar& bar, int height, std::uint32_t color) {
    const Size size = picture.format.size();
    const int thickness = std::max(2, height / 3);
    const Lettering label = labelOf(bar, height);
    const double widest = std::max(bar.pixels, label.width);
    if (bar.pixels < 0.5 || widest + height > size.width || 3 * height > size.height) {
        throw Error(fmt::format("a scale bar of {} does not suit a figure of {}x{} pixels; give "
                                "another length, or leave the bar out",
                                bar.label, size.width, size.height));
    }
    const auto length = static_cast<int>(std::lround(bar.pixels));
    const double middle = size.width - height - widest / 2;
    const int left = std::max(0, static_cast<int>(std::lround(middle - length / 2.0)));
    const int top = size.height - height - thickness;
    for (int y = top; y < top + thickness; ++y) {
        paintRun(picture, {y, left, left + length}, color);
    }
    label.draw(picture, {middle - label.width / 2, top - 0.6 * height}, color);
}

/// In the top left corner. A name that cannot be lettered gives way to the channel's number.
void drawPanelName(MutableImageView picture, const FigureSubject& subject,
                   std::span<const Shading> shown, int height, std::uint32_t color) {
    const auto channel = static_cast<std::size_t>(shown.front().channel);
    const std::string number = fmt::format("channel {}", channel);
    const bool named = channel < subject.labels.size() && !subject.labels[channel].name.empty();
    const bool rgb =
        subject.pixels.format.colorChannels() == 3 && !subject.pixels.format.dataChannels;
    constexpr std::array colors{"red", "green", "blue"};
    std::optional<Lettering> name = letter(shown.size() > 1 ? "merge"
                                           : named          ? subject.labels[channel].name
                                           : rgb            ? colors.at(channel)
                                                            : number,
                                           height);
    name = name ? name : letter(number, height);
    name.value().draw(picture, {1.0 * height, 2.0 * height}, color);
}

/// 1 unless the lettering would cover much of the picture.
int zoomFor(const Rect& area, const std::optional<PixelSize>& pixel, const FigureStyle& style) {
    constexpr int roomySide = 256;
    constexpr int longestSide = 4096;
    const int height = letterHeightFor(area.size());
    const bool cramped =
        style.bar && pixel &&
        (2 * (labelOf(barFor(style, *pixel, area.width), height).width + height) > area.width ||
         6 * height > area.height);
    return !style.panels && !cramped
               ? 1
               : std::max(1,
                          std::min(divideRoundingUp(roomySide, std::min(area.width, area.height)),
                                   longestSide / std::max(area.width, area.height)));
}

} // namespace

FigureLayout::FigureLayout(Size frame, std::size_t channels, const std::optional<PixelSize>& pixel,
                           const FigureStyle& style)
    : area(intersect(style.crop.value_or(Rect::of(frame)), Rect::of(frame))) {
    if (area.empty()) {
        throw Error(fmt::format("the part to show lies outside its {}x{} pixels; choose another",
                                frame.width, frame.height));
    }
    zoom = style.zoom > 0 ? style.zoom : zoomFor(area, pixel, style);
    panels = style.panels && channels > 1 ? static_cast<int>(channels) + 1 : 1;
    columns = panels <= 4 ? panels : static_cast<int>(std::ceil(std::sqrt(panels)));
    const double enlarged = static_cast<double>(area.area()) * zoom * zoom * panels;
    if ((zoom > 1 || panels > 1) && enlarged > limits::defaultMaxPixels) {
        throw Error(fmt::format("its figure would pass the limit of {} pixels; give --crop, or a "
                                "lower --zoom",
                                limits::defaultMaxPixels));
    }
    gap = std::max(2, std::min(area.width, area.height) * zoom / 64);
}

Rect FigureLayout::panel(int index) const {
    const Size each{area.width * zoom, area.height * zoom};
    return {index % columns * (each.width + gap), index / columns * (each.height + gap), each.width,
            each.height};
}

Size FigureLayout::size() const {
    return {panel(columns - 1).right(), panel(panels - 1).bottom()};
}

Metadata FigureLayout::describe(Metadata frame) const {
    frame.channels.clear();
    frame.nodata.reset();
    frame.calibration.reset();
    frame.inverted = false;
    if (frame.pixelSize) {
        frame.pixelSize->x /= zoom;
        frame.pixelSize->y /= zoom;
    }
    if (panels > 1) {
        frame.georeference.reset();
    } else if (std::optional<Georeference>& map = frame.georeference) {
        map = map->moved({1.0 / zoom, 0, 1.0 * area.x, 0, 1.0 / zoom, 1.0 * area.y});
    }
    return frame;
}

Image drawFigure(const FigureSubject& subject, const FigureStyle& style) {
    const FigureLayout layout(subject.pixels.format.size(), subject.shadings.size(),
                              subject.pixelSize, style);
    const Size each = layout.panel(0).size();
    const int width =
        style.outlineWidth > 0 ? style.outlineWidth : 1 + std::min(each.width, each.height) / 800;
    // Panels and enlargements are mostly printed smaller than they are.
    const int height =
        std::max(letterHeightFor(each),
                 style.panels || layout.zoom > 1 ? std::min(each.width, each.height) / 20 : 0);
    Image figure({layout.size().width, layout.size().height, 3});
    std::ranges::fill(figure.samples<std::uint8_t>(), 255);
    for (int index = 0; index < layout.panels; ++index) {
        const bool last = index + 1 == layout.panels;
        const auto shown =
            last ? subject.shadings : subject.shadings.subspan(static_cast<std::size_t>(index), 1);
        const MutableImageView picture = figure.view().crop(layout.panel(index));
        enlarge(composite(subject.pixels.crop(layout.area), shown, subject.alpha).view(), picture,
                layout.zoom);
        for (const Region& region : subject.regions) {
            if (region.visible) {
                drawRim(picture, layout, region, width,
                        style.outlineColor.value_or(region.color.value_or(plainOutlineColor)));
            }
        }
        for (const Mark& mark : subject.marks) {
            drawMark(picture, layout, mark, width, style.outlineColor.value_or(plainOutlineColor));
        }
        if (style.panels && !shown.empty()) {
            drawPanelName(picture, subject, shown, height, style.barColor);
        }
        if (last && style.bar && subject.pixelSize) {
            ScaleBar bar = barFor(style, *subject.pixelSize, layout.area.width);
            bar.pixels *= layout.zoom;
            drawBar(picture, bar, height, style.barColor);
        }
    }
    return figure;
}

} // namespace txs::engine
