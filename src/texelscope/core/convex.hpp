#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/geometry.hpp"

// A window is a convex ring, which runs either way round. One with no area holds nothing.

namespace txs {

using HalfPlane = std::array<double, 3>;

/// The part of a ring where a x + b y + c is not negative. What is within `slack` of 0 is 0.
std::vector<Point> keptSide(const std::vector<Point>& ring, const HalfPlane& line,
                            double slack = 0);

std::array<Point, 4> cornersOf(const Rect& area);
double areaOf(std::span<const Point> ring);
/// Its border counts, to within rounding.
bool windowHolds(std::span<const Point> window, std::span<const Point> points);
/// The vertices inside stay as they are.
std::vector<Point> clippedRing(std::vector<Point> ring, std::span<const Point> window);

} // namespace txs
