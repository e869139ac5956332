#include "core/region_motion.hpp"

#include <algorithm>
#include <cmath>

#include "core/convex.hpp"
#include "core/limits.hpp"
#include "core/rasterize.hpp"
#include "core/shape.hpp"
#include "core/span_algebra.hpp"

namespace txs {
namespace {

/// Says which of a mask's pixels a point is in, with a search of one row.
class PixelLookup {
public:
    PixelLookup(const SpanMask& pixels, const Rect& bounds) : spans_(pixels.spans), box_(bounds) {
        for (std::size_t at = 0; at < spans_.size(); ++at) {
            firstOfRow_.resize(static_cast<std::size_t>(spans_[at].y - box_.y) + 1, at);
        }
        firstOfRow_.push_back(spans_.size());
    }

    [[nodiscard]] bool holds(Point point) const {
        // A point on a border belongs to the later pixel, even if rounding has left it just short.
        point = {point.x + 0x1p-32, point.y + 0x1p-32};
        if (!(point.y >= box_.y && point.y < box_.bottom())) {
            return false;
        }
        const auto y = static_cast<std::size_t>(std::floor(point.y) - box_.y);
        const auto row = spans_.subspan(firstOfRow_[y], firstOfRow_[y + 1] - firstOfRow_[y]);
        const auto span = std::partition_point(
            row.begin(), row.end(), [&](const Span& before) { return before.end <= point.x; });
        return span != row.end() && span->begin <= point.x;
    }

private:
    std::span<const Span> spans_;
    Rect box_;
    std::vector<std::size_t> firstOfRow_;
};

/// Adds the pixels of `box` whose centres are too near the edge to call, and the next in each row.
void addDoubts(Point from, Point to, const Rect& box, std::vector<Span>& doubts) {
    constexpr double slack = 1e-4;
    const auto firstFrom = [](double place, int low, int high) {
        return static_cast<int>(std::clamp<double>(std::ceil(place - 0.5), low, high));
    };
    const double top = std::min(from.y, to.y);
    const double bottom = std::max(from.y, to.y);
    const int last = firstFrom(bottom + slack, box.y, box.bottom());
    for (int y = firstFrom(top - slack, box.y, box.bottom()); y < last; ++y) {
        const auto xAt = [&](double height, double otherwise) {
            const double share = top < bottom
                                     ? std::clamp((height - from.y) / (to.y - from.y), 0.0, 1.0)
                                     : otherwise;
            return from.x + share * (to.x - from.x);
        };
        const double upper = xAt(y + 0.5 - slack, 0);
        const double lower = xAt(y + 0.5 + slack, 1);
        doubts.push_back({y, firstFrom(std::min(upper, lower) - slack, box.x, box.right() - 1),
                          firstFrom(std::max(upper, lower) + slack, box.x, box.right() - 1) + 1});
    }
}

/// The pixels of `box` that may differ from the one to their left, once the mask has moved.
SpanMask nearMovedOutline(const SpanMask& pixels, const Transform& movement, const Rect& box) {
    std::vector<Span> doubts;
    const auto add = [&](int x, int y, int toX, int toY) {
        addDoubts(movement({1.0 * x, 1.0 * y}), movement({1.0 * toX, 1.0 * toY}), box, doubts);
        checkRunCount(doubts.size() / 2);
    };
    for (const Span& edge : levelEdges(pixels).spans) {
        add(edge.begin, edge.y, edge.end, edge.y);
    }
    for (const Span& span : pixels.spans) {
        add(span.begin, span.y, span.begin, span.y + 1);
        add(span.end, span.y, span.end, span.y + 1);
    }
    for (int y = box.y; y < box.bottom(); ++y) {
        doubts.push_back({y, box.x, box.x + 1});
    }
    return SpanMask::fromSpans(std::move(doubts));
}

/// The axes stay along the axes.
bool isUpright(const Transform& movement) {
    const std::array<double, 9>& m = movement.matrix;
    return m[6] == 0 && m[7] == 0 && ((m[1] == 0 && m[3] == 0) || (m[0] == 0 && m[4] == 0));
}

/// Each pixel goes to one pixel.
bool keepsPixels(const Transform& movement) {
    const std::array<double, 9>& m = movement.matrix;
    return isUpright(movement) && m[8] == 1 && std::abs(m[0] + m[1]) == 1 &&
           std::abs(m[3] + m[4]) == 1 && m[2] == std::round(m[2]) && m[5] == std::round(m[5]);
}

/// The region's pixels that land in the frame, as a bitmap there.
Part movedAsPixels(const Region& region, const Transform& movement, Size frame) {
    const Rect source = movement.inverse().boxAround(Rect::of(frame), 1, pixelBounds(region));
    return {.bitmap = std::make_shared<const SpanMask>(
                moved(rasterize(region, source), movement, frame))};
}

/// False, with nothing changed, if its rings cannot go there.
bool moveVertices(Part& part, const Transform& movement) {
    std::vector<Ring> rings = part.rings;
    for (Ring& ring : rings) {
        if (movement.crossesHorizon(ring)) {
            return false;
        }
        for (Point& vertex : ring) {
            vertex = movement(vertex);
            if (!(std::max(std::abs(vertex.x), std::abs(vertex.y)) < limits::coordinate)) {
                return false;
            }
        }
    }
    part.rings = std::move(rings);
    if (part.shape && isUpright(movement)) {
        part.shape =
            Shape::between(part.shape->kind, movement(part.shape->low), movement(part.shape->high));
    } else {
        part.shape.reset();
    }
    return true;
}

Part pixelsInWindow(const Region& region, const Ring& window, Size frame) {
    const Rect box = intersect(pixelBounds(region), Rect::of(frame));
    return {.bitmap = std::make_shared<const SpanMask>(
                window.size() < 3 || box.empty()
                    ? SpanMask()
                    : overlap(rasterize(region, box),
                              rasterize(Region::polygon(window, FillRule::Center), box)))};
}

void cutToWindow(Part& part, const Ring& window, Size frame) {
    if (part.bitmap) {
        part = pixelsInWindow({.parts = {part}}, window, frame);
    } else if (!std::ranges::all_of(part.rings,
                                    [&](const Ring& ring) { return windowHolds(window, ring); })) {
        const bool wasBox = part.shape && part.shape->kind == Shape::Kind::Rectangle;
        part.shape.reset();
        for (Ring& ring : part.rings) {
            ring = clippedRing(std::move(ring), window);
        }
        std::erase_if(part.rings, [](const Ring& ring) { return areaOf(ring) < 5e-7; });
        if (wasBox && part.rings.size() == 1) {
            const Shape box = shapeAround(part, Shape::Kind::Rectangle);
            const bool fills =
                areaOf(rectangleRing(box.low, box.high)) - areaOf(part.rings[0]) < 1e-6;
            part.shape = fills ? std::optional(box) : std::nullopt;
        }
    }
}

} // namespace

SpanMask moved(const SpanMask& pixels, const Transform& movement, Size frame) {
    const Rect bounds = pixels.bounds();
    const Rect box = movement.boxAround(bounds, 0, Rect::of(frame));
    if (box.empty()) {
        return {};
    }
    if (const auto shift = movement.wholeShift()) {
        return pixels.moved((*shift)[0], (*shift)[1]).clipped(box);
    }
    const Shape around = Shape::over(Shape::Kind::Rectangle, bounds);
    const SpanMask doubts = movement.crossesHorizon(rectangleRing(around.low, around.high))
                                ? SpanMask{}.complement(frame)
                                : nearMovedOutline(pixels, movement, box);
    // Those pixels are looked up. Each of the rest is as the one to its left.
    const PixelLookup old(pixels, bounds);
    const Transform back = movement.inverse();
    SpanMask result;
    bool inside = false;
    int row = box.y;
    for (const Span& doubt : doubts.spans) {
        inside = inside && doubt.y == row;
        row = doubt.y;
        for (int x = doubt.begin; x < doubt.end; ++x) {
            if (old.holds(back({x + 0.5, row + 0.5})) == inside) {
                continue;
            }
            inside = !inside;
            if (inside) {
                result.spans.push_back({row, x, box.right()});
            } else {
                result.spans.back().end = x;
            }
        }
    }
    return result;
}

Region movedShapes(Region region, const Movement& movement, Size frame) {
    for (Part& part : region.parts) {
        if (part.bitmap) {
            part.bitmap = std::make_shared<const SpanMask>(moved(*part.bitmap, movement, frame));
        } else if (!moveVertices(part, movement)) {
            part = movedAsPixels({.rule = region.rule, .parts = {part}}, movement, frame);
        }
        if (movement.shown) {
            cutToWindow(part, *movement.shown, frame);
        }
    }
    return region;
}

Region moved(const Region& region, const Movement& movement, Size frame) {
    Region result = region;
    if (keepsPixels(movement)) {
        // Moving the vertices would not do: each rule rounds, or breaks ties, toward one side.
        result.parts = {movedAsPixels(region, movement, frame)};
    } else {
        result = movedShapes(std::move(result), Transform{movement.matrix}, frame);
    }
    if (movement.shown && !windowHolds(*movement.shown, cornersOf(pixelBounds(result)))) {
        result.parts = {pixelsInWindow(result, *movement.shown, frame)};
    }
    return result;
}

Mark moved(Mark mark, const Transform& movement) {
    std::ranges::transform(mark.points, mark.points.begin(), movement);
    return mark;
}

PixelSize moved(const PixelSize& size, const Transform& movement) {
    const std::array<double, 9> back = movement.inverse().matrix;
    if (size.unit.empty() || back[6] != 0 || back[7] != 0) {
        return size.unit.empty() ? size : PixelSize();
    }
    const auto lengthOfAxis = [&](std::size_t axis) {
        return std::hypot(back[axis] * size.x, back[3 + axis] * size.y) / std::abs(back[8]);
    };
    return {lengthOfAxis(0), lengthOfAxis(1), size.unit, size.z};
}

Metadata moved(Metadata metadata, const Transform& movement) {
    if (metadata.pixelSize) {
        const PixelSize size = moved(*metadata.pixelSize, movement);
        metadata.pixelSize = size.unit.empty() ? std::nullopt : std::optional(size);
    }
    const std::array<double, 9> back = movement.inverse().matrix;
    if (back[6] != 0 || back[7] != 0) {
        metadata.georeference.reset();
    } else if (metadata.georeference) {
        std::array<double, 6> toSource{};
        std::transform(back.begin(), back.begin() + 6, toSource.begin(),
                       [&](double entry) { return entry / back[8]; });
        metadata.georeference = metadata.georeference->moved(toSource);
    }
    return metadata;
}

} // namespace txs
