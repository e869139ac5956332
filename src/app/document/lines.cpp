#include "document/lines.hpp"

#include <cmath>

#include "document/shapes.hpp"

namespace txs::document {

Point linePointAt(Point place, bool whole) {
    return withinLimits(whole ? Point{std::floor(place.x), std::floor(place.y)}
                              : Point{place.x - 0.5, place.y - 0.5});
}

Point straightened(Point from, Point to) {
    const Point by{to.x - from.x, to.y - from.y};
    const auto [shorter, longer] = std::minmax({std::abs(by.x), std::abs(by.y)});
    if (shorter < longer / 2) {
        return std::abs(by.x) == longer ? Point{to.x, from.y} : Point{from.x, to.y};
    }
    return withinLimits(
        {from.x + std::copysign(longer, by.x), from.y + std::copysign(longer, by.y)});
}

std::optional<LineHit> pickLine(std::span<const Mark> marks, Point place, double reach) {
    const Point at = linePointAt(place, false);
    std::optional<LineHit> point;
    std::optional<LineHit> line;
    double nearest = reach;
    for (std::size_t mark = 0; mark < marks.size(); ++mark) {
        const Ring& points = marks[mark].points;
        if (marks[mark].kind != Mark::Kind::Line || points.size() < 2) {
            continue;
        }
        for (std::size_t index = 0; index < points.size(); ++index) {
            if (distance(points[index], at) <= nearest) {
                nearest = distance(points[index], at);
                point = {mark, index};
            }
            if (index > 0 &&
                distance(nearestOnSegment(points[index - 1], points[index], at), at) <= reach / 2) {
                line = {mark};
            }
        }
    }
    return point ? point : line;
}

double lengthOf(const Mark& line, const PixelSize& pixel) {
    double length = 0;
    for (std::size_t end = 1; end < line.points.size(); ++end) {
        length += std::hypot((line.points[end].x - line.points[end - 1].x) * pixel.x,
                             (line.points[end].y - line.points[end - 1].y) * pixel.y);
    }
    return length;
}

} // namespace txs::document
