#include "core/convex.hpp"

#include <algorithm>
#include <cmath>

namespace txs {
namespace {

double turnOf(Point from, Point to, Point point) {
    return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

double signedAreaOf(std::span<const Point> ring) {
    double twice = 0;
    for (std::size_t at = 2; at < ring.size(); ++at) {
        twice += turnOf(ring[0], ring[at - 1], ring[at]);
    }
    return twice / 2;
}

/// In pixels. Rounding must not cut what lies on a border.
constexpr double borderSlack = 1e-7;

double heightOver(const HalfPlane& line, Point at, double slack) {
    const double height = line[0] * at.x + line[1] * at.y + line[2];
    return std::abs(height) < slack ? 0 : height;
}

/// Heights over them are in pixels.
std::vector<HalfPlane> sidesOf(std::span<const Point> window) {
    const double area = signedAreaOf(window);
    std::vector<HalfPlane> sides;
    for (std::size_t at = 0; area != 0 && at < window.size(); ++at) {
        const Point from = window[at];
        const Point to = window[(at + 1) % window.size()];
        const double length = std::copysign(std::hypot(to.x - from.x, to.y - from.y), area);
        if (std::abs(length) > borderSlack) {
            const Point inward{(from.y - to.y) / length, (to.x - from.x) / length};
            sides.push_back({inward.x, inward.y, -inward.x * from.x - inward.y * from.y});
        }
    }
    return sides;
}

} // namespace

std::vector<Point> keptSide(const std::vector<Point>& ring, const HalfPlane& line, double slack) {
    std::vector<Point> kept;
    for (std::size_t at = 0; at < ring.size(); ++at) {
        const Point from = ring[at];
        const Point to = ring[(at + 1) % ring.size()];
        const double before = heightOver(line, from, slack);
        const double after = heightOver(line, to, slack);
        if (before >= 0) {
            kept.push_back(from);
        }
        if (before * after < 0) {
            const double share = before / (before - after);
            // An upright or level line gives its own coordinate exactly.
            kept.push_back(
                {line[1] == 0 ? 0 - line[2] / line[0] : from.x + (to.x - from.x) * share,
                 line[0] == 0 ? 0 - line[2] / line[1] : from.y + (to.y - from.y) * share});
        }
    }
    return kept;
}

std::array<Point, 4> cornersOf(const Rect& area) {
    const Point low{1.0 * area.x, 1.0 * area.y};
    const Point high{1.0 * area.right(), 1.0 * area.bottom()};
    return {low, Point{high.x, low.y}, high, Point{low.x, high.y}};
}

double areaOf(std::span<const Point> ring) {
    return std::abs(signedAreaOf(ring));
}

bool windowHolds(std::span<const Point> window, std::span<const Point> points) {
    const std::vector<HalfPlane> sides = sidesOf(window);
    return !sides.empty() && std::ranges::all_of(sides, [&](const HalfPlane& side) {
        return std::ranges::all_of(
            points, [&](Point point) { return heightOver(side, point, borderSlack) >= 0; });
    });
}

std::vector<Point> clippedRing(std::vector<Point> ring, std::span<const Point> window) {
    const std::vector<HalfPlane> sides = sidesOf(window);
    for (const HalfPlane& side : sides) {
        ring = keptSide(ring, side, borderSlack);
    }
    return sides.empty() ? std::vector<Point>() : std::move(ring);
}

} // namespace txs
