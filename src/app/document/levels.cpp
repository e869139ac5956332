#include "document/levels.hpp"

#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "core/arithmetic.hpp"

namespace txs::document {
namespace {

int placeBelow(int place, double scale) {
    return static_cast<int>(std::floor(place / scale));
}

int placeAbove(int place, double scale) {
    return static_cast<int>(std::ceil(place / scale));
}

Rect roundedOutwards(const Rect& area, double shrink, Size frame) {
    constexpr double windowPixels = 96;
    const auto step =
        static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::ceil(windowPixels * shrink))));
    return area.empty() ? Rect{}
                        : intersect(Rect::between(area.x / step * step, area.y / step * step,
                                                  divideRoundingUp(area.right(), step) * step,
                                                  divideRoundingUp(area.bottom(), step) * step),
                                    Rect::of(frame));
}

} // namespace

double scaleOfLevel(Size full, Size level) {
    const double measured = full.width >= full.height ? 1.0 * full.width / level.width
                                                      : 1.0 * full.height / level.height;
    for (const double whole : {std::exp2(std::round(std::log2(measured))), std::round(measured)}) {
        if (whole > 1 && std::abs(full.width / whole - level.width) < 1 &&
            std::abs(full.height / whole - level.height) < 1) {
            return whole;
        }
    }
    return measured;
}

Size sizeAtScale(Size full, double scale) {
    return {placeAbove(full.width, scale), placeAbove(full.height, scale)};
}

std::string scaleName(double scale) {
    return scale < 100 ? fmt::format("1:{:.3g}", scale) : fmt::format("1:{:.0f}", scale);
}

Rect areaAtScale(const Rect& area, double scale, Size level) {
    return area.empty()
               ? Rect{}
               : intersect(Rect::between(placeBelow(area.x, scale), placeBelow(area.y, scale),
                                         placeAbove(area.right(), scale),
                                         placeAbove(area.bottom(), scale)),
                           Rect::of(level));
}

SpanMask pixelsAtScale(const SpanMask& pixels, double scale) {
    if (scale == 1) {
        return pixels;
    }
    std::vector<Span> spans;
    for (const Span& span : pixels.spans) {
        const Span coarse{placeBelow(span.y, scale), placeBelow(span.begin, scale),
                          placeAbove(span.end, scale)};
        if (spans.empty() || spans.back() != coarse) {
            spans.push_back(coarse);
        }
    }
    return SpanMask::fromSpans(std::move(spans));
}

Region regionAtScale(const Region& region, double scale) {
    Region coarse = region;
    for (std::size_t index = 0; scale != 1 && index < coarse.parts.size(); ++index) {
        Part& part = coarse.parts[index];
        part.shape.reset();
        if (part.bitmap) {
            part.bitmap = std::make_shared<const SpanMask>(pixelsAtScale(*part.bitmap, scale));
        }
        for (Ring& ring : part.rings) {
            for (Point& vertex : ring) {
                vertex = {vertex.x / scale, vertex.y / scale};
            }
        }
    }
    return coarse;
}

Sight Sight::of(const View& view) {
    const auto shrinkOf = [](double zoom) {
        return std::exp2(std::round(-4 * std::log2(std::clamp(zoom, 1e-4, 1e4))) / 4);
    };
    const double shrink = shrinkOf(view.imageZoom());
    return {
        roundedOutwards(view.visiblePixels(), shrink, view.unmoved().shownSize()),
        roundedOutwards(view.ofResult().visiblePixels(), shrinkOf(view.zoom()), view.shownSize()),
        shrink};
}

} // namespace txs::document
