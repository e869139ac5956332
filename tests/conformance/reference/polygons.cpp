#include <cmath>
#include <numbers>
#include <random>

#include "masks.hpp"

namespace txs::reference {
namespace {

/// Not the standard distributions, whose values differ between libraries.
class Dice {
public:
    explicit Dice(unsigned seed) : random_(seed) {}
    int below(int count) { return static_cast<int>(random_() % count); }
    double between(double low, double high) { return low + (high - low) * random_() * 0x1p-32; }
    Point within(Size frame, double margin = 0) {
        return {between(-margin, frame.width + margin), between(-margin, frame.height + margin)};
    }

private:
    std::mt19937 random_;
};

Ring scattered(Dice& dice, Size frame, double margin = 0) {
    Ring ring(3 + dice.below(9));
    for (Point& point : ring) {
        point = dice.within(frame, margin);
    }
    return ring;
}

Ring concave(Dice& dice, Point centre, double inner, double outer) {
    Ring ring(4 + dice.below(40));
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const double angle = 2 * std::numbers::pi * i / ring.size();
        const double radius = dice.between(inner, outer);
        ring[i] = {centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)};
    }
    return ring;
}

Ring thin(Dice& dice, Size frame) {
    const Point a = dice.within(frame);
    const Point b = dice.within(frame);
    return {a, b, {b.x + dice.between(-1, 1), b.y + dice.between(-1, 1)}};
}

Ring degenerate(Dice& dice, Size frame) {
    const Point a = dice.within(frame);
    const Point b = dice.within(frame);
    const std::vector<Ring> kinds{{a},
                                  {a, b},
                                  {a, a, a},
                                  {a, b, a, b},
                                  {a, {b.x, a.y}, {a.x / 2, a.y}},
                                  {a, {a.x, b.y}, {a.x, a.y / 2}},
                                  {a, {a.x + 6, a.y + 3}, {a.x + 20, a.y + 10}},
                                  {a, {b.x, a.y}, {b.x, a.y}, b, {a.x, b.y}, a}};
    return kinds[dice.below(int(kinds.size()))];
}

/// Mostly along one axis, so that a canvas can still hold the polygon.
Ring farOff(Dice& dice, Size frame) {
    Ring ring = scattered(dice, frame, 10);
    const int axes = dice.below(3);
    for (std::size_t i = 0; i < ring.size(); i += 2 + dice.below(2)) {
        const double scale = axes == 2 ? dice.between(0.1, 2.6) : 1;
        ring[i].x += axes == 1 ? 0 : dice.below(2) == 0 ? -1e5 : 1e5;
        ring[i].y += axes == 0 ? 0 : (dice.below(2) == 0 ? -1e5 : 1e5) * scale;
    }
    return ring;
}

std::vector<Ring> ringsOfKind(int kind, Dice& dice, Size frame) {
    const Point centre = dice.within(frame);
    if (kind == 0) {
        return {farOff(dice, frame)};
    }
    switch (kind % 7) {
    case 0:
        return {concave(dice, centre, 5, 70)};
    case 1:
        return {scattered(dice, frame)};
    case 2:
        return {concave(dice, centre, 30, 60), concave(dice, centre, 3, 25)};
    case 3:
        return {thin(dice, frame)};
    case 4:
        return {degenerate(dice, frame)};
    case 5:
        return {scattered(dice, frame, 200)};
    default:
        return {scattered(dice, {6, 6}, 2), scattered(dice, frame, 1)};
    }
}

double onGrid(double value, int steps) {
    return steps == 0 ? value : std::round(value * steps) / steps;
}

} // namespace

std::vector<Part> seededPolygons(int count, Size frame) {
    Dice dice(2024);
    std::vector<Part> parts;
    for (int index = 0; index < count; ++index) {
        Part& part = parts.emplace_back(Part{.rings = ringsOfKind(index % 29, dice, frame)});
        const int steps = dice.below(3);
        for (Ring& ring : part.rings) {
            for (Point& point : ring) {
                point = {onGrid(point.x, steps), onGrid(point.y, steps)};
            }
        }
    }
    return parts;
}

std::vector<Region> triangulatedPlane(Size frame, unsigned seed) {
    constexpr int cell = 24;
    Dice dice(seed);
    const int columns = frame.width / cell + 4;
    const int rows = frame.height / cell + 4;
    std::vector<Point> grid;
    for (int i = 0; i < columns * rows; ++i) {
        // Half-pixel corners put many centres exactly on an edge.
        const int steps = seed % 2 == 0 ? 2 : 0;
        const int column = i % columns - 1;
        const int row = i / columns - 1;
        grid.push_back({onGrid(column * cell + dice.between(-3, 3), steps),
                        onGrid(row * cell + dice.between(-3, 3), steps)});
    }
    std::vector<Region> triangles;
    for (int i = 0; i < columns * (rows - 1); ++i) {
        if (i % columns != columns - 1) {
            for (const int corner : {i, i + columns + 1}) {
                triangles.push_back(Region::polygon({grid[corner], grid[i + 1], grid[i + columns]},
                                                    FillRule::Center));
            }
        }
    }
    return triangles;
}

} // namespace txs::reference
