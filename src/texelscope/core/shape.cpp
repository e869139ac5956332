#include "core/shape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace txs {
namespace {

/// It has two vertices for each row, and two more.
Ring ovalRing(const Rect& box) {
    // More than the `center` rule rounds by.
    constexpr double clearance = 1.0 / 1024;
    const double a = box.width / 2.0;
    const double b = box.height / 2.0;
    const double middle = box.x + a;
    Ring ring(2 * static_cast<std::size_t>(box.height) + 2);
    ring.front() = {middle, static_cast<double>(box.y)};
    ring[ring.size() / 2] = {middle, static_cast<double>(box.bottom())};
    for (int row = 0; row < box.height; ++row) {
        // ImageJ tests each pixel's centre. A vertex on each row of centres, kept clear of them,
        // gives the same pixels.
        const double dy = row + 0.5 - b;
        const double reach = a * std::sqrt(1 - dy * dy / (b * b));
        const double nearest = std::round(reach - a + 0.5) + a - 0.5;
        const bool inside = nearest * nearest / (a * a) + dy * dy / (b * b) <= 1;
        const double half =
            inside ? std::max(reach, nearest + clearance) : std::min(reach, nearest - clearance);
        const auto index = static_cast<std::size_t>(row) + 1;
        ring[index] = {middle + half, box.y + row + 0.5};
        ring[ring.size() - index] = {middle - half, box.y + row + 0.5};
    }
    return ring;
}

bool isRectangleIn(const Ring& ring, const Shape& box) {
    const Ring corners = rectangleRing(box.low, box.high);
    return std::is_permutation(ring.begin(), ring.end(), corners.begin(), corners.end()) &&
           (ring[0].x == ring[1].x || ring[0].y == ring[1].y) &&
           (ring[1].x == ring[2].x || ring[1].y == ring[2].y);
}

bool isEllipseIn(const Ring& ring, const Shape& box) {
    const Point centre = box.centre();
    const double a = box.width() / 2;
    const double b = box.height() / 2;
    // In pixels. Other tools round their vertices.
    constexpr double tolerance = 0.05;
    return ring.size() >= 4 && std::all_of(ring.begin(), ring.end(), [&](Point vertex) {
               const double radius =
                   std::hypot((vertex.x - centre.x) / a, (vertex.y - centre.y) / b);
               return std::abs(radius - 1) * std::min(a, b) <= tolerance;
           });
}

} // namespace

Part shapePart(const Shape& shape, FillRule rule) {
    checkVertex(shape.low);
    checkVertex(shape.high);
    const Rect whole = shape.nearestPixels();
    Part part{.shape = shape};
    if (shape.kind == Shape::Kind::Rectangle) {
        part.rings.push_back(rectangleRing(shape.low, shape.high));
    } else if (rule == FillRule::Center && !whole.empty() &&
               Shape::over(shape.kind, whole) == shape) {
        part.rings.push_back(ovalRing(whole));
    } else {
        part.rings.push_back(
            ellipseRing(shape.centre(), {shape.width() / 2, 0}, {0, shape.height() / 2}));
    }
    return part;
}

Part turnedPart(const Shape& shape, double degrees, FillRule rule) {
    if (degrees == 0) {
        return shapePart(shape, rule);
    }
    // Rounding must not move a quarter turn's whole coordinates into the pixel before.
    const auto tidy = [](double value) { return std::round(value * 0x1p30) / 0x1p30; };
    const double radians = degrees * std::numbers::pi / 180;
    const Point centre = shape.centre();
    Part part{.rings = shapePart(shape, FillRule::OpenCv).rings};
    for (Point& vertex : part.rings[0]) {
        const Point arm{vertex.x - centre.x, vertex.y - centre.y};
        vertex = {tidy(centre.x + arm.x * std::cos(radians) - arm.y * std::sin(radians)),
                  tidy(centre.y + arm.x * std::sin(radians) + arm.y * std::cos(radians))};
        checkVertex(vertex);
    }
    return part;
}

std::optional<Shape> shapeOf(const Part& part) {
    if (!part.shape || part.bitmap || part.rings.size() != 1) {
        return std::nullopt;
    }
    const auto holds = part.shape->kind == Shape::Kind::Rectangle ? isRectangleIn : isEllipseIn;
    return holds(part.rings[0], *part.shape) ? part.shape : std::nullopt;
}

std::optional<Shape> shapeOf(const Region& region) {
    return region.parts.size() == 1 ? shapeOf(region.parts[0]) : std::nullopt;
}

Shape shapeAround(const Part& part, Shape::Kind kind) {
    Shape box{kind, {HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL}};
    for (const Ring& ring : part.rings) {
        for (const Point& vertex : ring) {
            box.low = {std::min(box.low.x, vertex.x), std::min(box.low.y, vertex.y)};
            box.high = {std::max(box.high.x, vertex.x), std::max(box.high.y, vertex.y)};
        }
    }
    return box;
}

Ring ellipseRing(Point centre, Point u, Point v) {
    // Chords stay within 0.01 pixel of a circle of up to 2,000 pixels' radius.
    const double radius = std::max(std::hypot(u.x, u.y), std::hypot(v.x, v.y));
    const double wanted = std::ceil(5.6 * std::sqrt(radius));
    const int quarter = wanted > 4 ? static_cast<int>(std::min(wanted, 256.0)) : 4;
    Ring ring;
    for (int side = 0; side < 4; ++side) {
        // Turning the axes keeps the four extreme points exact.
        for (int step = 0; step < quarter; ++step) {
            const double angle = std::numbers::pi / 2 * step / quarter;
            ring.push_back({centre.x + u.x * std::cos(angle) + v.x * std::sin(angle),
                            centre.y + u.y * std::cos(angle) + v.y * std::sin(angle)});
        }
        u = std::exchange(v, Point{-u.x, -u.y});
    }
    return ring;
}

} // namespace txs
