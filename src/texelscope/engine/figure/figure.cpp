#include "engine/figure/figure.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "engine/figure/strokes.hpp"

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

/// The outermost of the pixels that are measured.
void drawRim(MutableImageView picture, const Rect& area, const Region& region, int width,
             std::uint32_t color) {
    // Where the figure cuts a region, there is no rim.
    const SpanMask pixels = rasterize(region, intersect(area.grown(width), pixelBounds(region)));
    for (int depth = 1; depth <= width && !pixels.spans.empty(); ++depth) {
        for (const auto& [dx, dy] : {std::pair{depth, 0}, {-depth, 0}, {0, depth}, {0, -depth}}) {
            const SpanMask rim = without(pixels, pixels.moved(dx, dy)).clipped(area);
            for (const Span& span : rim.spans) {
                paintRun(picture, {span.y - area.y, span.begin - area.x, span.end - area.x}, color);
            }
        }
    }
}

void drawMark(MutableImageView picture, const Rect& area, const Mark& mark, int width,
              std::uint32_t color) {
    const bool line = mark.kind == Mark::Kind::Line;
    std::vector<Stroke> strokes(1);
    for (const Point& point : mark.points) {
        // Whole coordinates are the centres of pixels.
        const Point at{point.x + 0.5 - area.x, point.y + 0.5 - area.y};
        line ? strokes.front().push_back(at) : strokes.push_back({at, at});
    }
    drawStrokes(picture, strokes, line ? width : 2 * width + 1, color);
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

/// In the bottom right corner, with its label above it.
void drawBar(MutableImageView picture, const ScaleBar& bar, std::uint32_t color) {
    const Size size = picture.format.size();
    const int height = std::max(8, std::min(size.width, size.height) / 32);
    const int thickness = std::max(2, height / 3);
    Lettering label = letter(bar.label, height);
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
    for (Stroke& stroke : label.strokes) {
        for (Point& at : stroke) {
            at = {at.x + middle - label.width / 2, at.y + top - 0.6 * height};
        }
    }
    drawStrokes(picture, label.strokes, std::max(1.2, 0.125 * height), color);
}

} // namespace

Image drawFigure(const FigureSubject& subject, const FigureStyle& style) {
    const Rect frame = Rect::of(subject.pixels.format.size());
    const Rect area = intersect(style.crop.value_or(frame), frame);
    if (area.empty()) {
        throw Error(fmt::format("the part to show lies outside its {}x{} pixels; choose another",
                                frame.width, frame.height));
    }
    Image picture = composite(subject.pixels.crop(area), subject.shadings, subject.alpha);
    const int width =
        style.outlineWidth > 0 ? style.outlineWidth : 1 + std::min(area.width, area.height) / 800;
    for (const Region& region : subject.regions) {
        if (region.visible) {
            drawRim(picture.view(), area, region, width,
                    style.outlineColor.value_or(region.color.value_or(plainOutlineColor)));
        }
    }
    for (const Mark& mark : subject.marks) {
        drawMark(picture.view(), area, mark, width, style.outlineColor.value_or(plainOutlineColor));
    }
    if (style.bar && subject.pixelSize) {
        drawBar(picture.view(), barFor(style, *subject.pixelSize, area.width), style.barColor);
    }
    return picture;
}

} // namespace txs::engine
