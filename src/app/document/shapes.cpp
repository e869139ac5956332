#include "document/shapes.hpp"

#include <array>
#include <cmath>

#include "core/limits.hpp"
#include "core/rasterize.hpp"

namespace txs::document {
namespace {

/// As shares of the box's width and height.
constexpr auto handlePlaces =
    std::to_array<Point>({{0, 0}, {1, 1}, {1, 0}, {0, 1}, {0.5, 0}, {1, 0.5}, {0.5, 1}, {0, 0.5}});

int nearestWhole(double value) {
    return static_cast<int>(std::lround(value));
}

} // namespace

double distance(Point a, Point b) {
    return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

Point nearestOnSegment(Point a, Point b, Point to) {
    const Point along{b.x - a.x, b.y - a.y};
    const double squared = along.x * along.x + along.y * along.y;
    const double projected = (to.x - a.x) * along.x + (to.y - a.y) * along.y;
    const double share = squared > 0 ? std::clamp(projected / squared, 0.0, 1.0) : 0.0;
    return {a.x + share * along.x, a.y + share * along.y};
}

Point withinLimits(Point point) {
    const auto limit = [](double value) {
        return std::isnan(value)
                   ? 0.0
                   : std::clamp(value, 1 - limits::coordinate, limits::coordinate - 1);
    };
    return {limit(point.x), limit(point.y)};
}

Ring handlesOf(const Shape& shape) {
    Ring handles;
    for (const Point place : handlePlaces) {
        handles.push_back({std::lerp(shape.low.x, shape.high.x, place.x),
                           std::lerp(shape.low.y, shape.high.y, place.y)});
    }
    return handles;
}

Shape resized(Shape shape, std::size_t handle, Point to) {
    for (double Point::*const axis : {&Point::x, &Point::y}) {
        const double least = std::min(1.0, shape.high.*axis - shape.low.*axis);
        if (handlePlaces.at(handle).*axis == 0) {
            shape.low.*axis = std::min(to.*axis, shape.high.*axis - least);
        } else if (handlePlaces.at(handle).*axis == 1) {
            shape.high.*axis = std::max(to.*axis, shape.low.*axis + least);
        }
    }
    return shape;
}

void setRule(Region& region, FillRule rule) {
    region.rule = rule;
    for (Part& part : region.parts) {
        if (const auto shape = shapeOf(part); shape && shape->kind == Shape::Kind::Ellipse) {
            part = shapePart(*shape, rule);
        }
    }
}

bool contains(const Part& part, Point point) {
    if (part.bitmap) {
        return std::any_of(part.bitmap->spans.begin(), part.bitmap->spans.end(), [&](Span span) {
            return span.y == std::floor(point.y) && span.begin <= point.x && point.x < span.end;
        });
    }
    bool inside = false;
    for (const Ring& ring : part.rings) {
        for (std::size_t i = 0; i < ring.size(); ++i) {
            const Point a = ring[i];
            const Point b = ring[(i + 1) % ring.size()];
            if ((a.y > point.y) != (b.y > point.y) &&
                point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)) {
                inside = !inside;
            }
        }
    }
    return inside;
}

bool contains(const Region& region, Point point) {
    return std::any_of(region.parts.begin(), region.parts.end(),
                       [&](const Part& part) { return contains(part, point); });
}

void translate(Region& region, Point by) {
    by = withinLimits(by);
    const auto move = [&](Point& at) { at = withinLimits({at.x + by.x, at.y + by.y}); };
    for (Part& part : region.parts) {
        for (Ring& ring : part.rings) {
            std::for_each(ring.begin(), ring.end(), move);
        }
        if (part.shape) {
            move(part.shape->low);
            move(part.shape->high);
        }
        if (part.bitmap) {
            part.bitmap = std::make_shared<const SpanMask>(
                part.bitmap->moved(nearestWhole(by.x), nearestWhole(by.y)));
        }
    }
}

SpanMask ruleDisagreement(Region region, Size frame) {
    // Along a row, each end of a span changes the number of rules that cover a pixel.
    std::vector<std::array<int, 3>> ends;
    for (const FillRule rule : everyFillRule) {
        setRule(region, rule);
        for (const Span& span : rasterize(region, Rect::of(frame)).spans) {
            ends.push_back({span.y, span.begin, 1});
            ends.push_back({span.y, span.end, -1});
        }
    }
    std::sort(ends.begin(), ends.end());
    std::vector<Span> spans;
    int covering = 0;
    for (std::size_t i = 0; i + 1 < ends.size(); ++i) {
        const auto [y, x, change] = ends[i];
        covering += change;
        if (covering > 0 && covering < std::ssize(everyFillRule) && ends[i + 1][1] > x) {
            spans.push_back({y, x, ends[i + 1][1]});
        }
    }
    return SpanMask::fromSpans(std::move(spans));
}

} // namespace txs::document
