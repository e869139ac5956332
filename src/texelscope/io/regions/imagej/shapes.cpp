#include "io/regions/imagej/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace txs::io::region_io::imagej {
namespace {

Point along(Point from, Point to, double fraction) {
    return {from.x + (to.x - from.x) * fraction, from.y + (to.y - from.y) * fraction};
}

double distanceBetween(Point a, Point b) {
    return std::hypot(a.x - b.x, a.y - b.y);
}

double distanceToChord(Point point, Point from, Point to) {
    const Point chord{to.x - from.x, to.y - from.y};
    const double square = chord.x * chord.x + chord.y * chord.y;
    const double dot = (point.x - from.x) * chord.x + (point.y - from.y) * chord.y;
    return distanceBetween(point,
                           along(from, to, square > 0 ? std::clamp(dot / square, 0., 1.) : 0));
}

/// Halves the curve until it is flat, with ImageJ's tolerance and Java's depth.
void flatten(Ring& ring, std::array<Point, 4> controls, std::size_t last, int halvings) {
    constexpr double flatness = 0.01;
    if (halvings == 10 || std::all_of(&controls[1], &controls[last], [&](Point control) {
            return distanceToChord(control, controls[0], controls[last]) < flatness;
        })) {
        ring.push_back(controls[last]);
        return;
    }
    std::array<Point, 4> firstHalf = controls;
    for (std::size_t level = 1; level <= last; ++level) {
        for (std::size_t index = 0; index + level <= last; ++index) {
            controls[index] = along(controls[index], controls[index + 1], 0.5);
        }
        firstHalf[level] = controls[0];
    }
    flatten(ring, firstHalf, last, halvings + 1);
    flatten(ring, controls, last, halvings + 1);
}

/// The second derivatives at each knot, and at the first again. ImageJ closes a spline by running
/// it on for up to seven knots each way, to ends that do not bend.
Ring splineBends(const Ring& knots, const std::vector<double>& steps, bool closed) {
    const std::size_t count = knots.size();
    const std::size_t runOn = closed ? std::min<std::size_t>(count, 7) : 0;
    Ring bends(steps.size() + 1 + 2 * runOn);
    // The equations are diagonally dominant, so each sweep at least halves the error.
    for (int sweep = 0; sweep < 30; ++sweep) {
        for (std::size_t index = 1; index + 1 < bends.size(); ++index) {
            const std::size_t before = (index - 1 + count - runOn) % count;
            const std::size_t at = (before + 1) % count;
            const std::size_t after = (at + 1) % count;
            for (const auto axis : {&Point::x, &Point::y}) {
                const double turn = (knots[after].*axis - knots[at].*axis) / steps[at] -
                                    (knots[at].*axis - knots[before].*axis) / steps[before];
                bends[index].*axis = (6 * turn - steps[before] * bends[index - 1].*axis -
                                      steps[at] * bends[index + 1].*axis) /
                                     (2 * (steps[before] + steps[at]));
            }
        }
    }
    bends.erase(bends.begin(), bends.begin() + static_cast<std::ptrdiff_t>(runOn));
    return bends;
}

/// More than the `center` rule rounds by.
constexpr double clearance = 1.0 / 1024;

Point roundedToSubpixels(Point point) {
    constexpr auto unit = static_cast<double>(subpixelsPerPixel);
    return {static_cast<double>(toSubpixels(point.x)) / unit,
            static_cast<double>(toSubpixels(point.y)) / unit};
}

/// Where the edge crosses a row of centres, with the nudge by which ImageJ settles ties.
double crossingOf(Point from, Point to, double y) {
    return from.x + (y - from.y) * ((to.x - from.x) / (to.y - from.y)) + 1e-8;
}

/// Adds the vertices, if any are needed, that go between `from` and `to`.
void pinEdge(Ring& ring, Point from, Point to, const Rect& box, std::size_t& rowsLeft) {
    // ImageJ holds each vertex as a float, from the corner of the box.
    const auto held = [&](Point point) {
        return Point{box.x + double{static_cast<float>(point.x - box.x)},
                     box.y + double{static_cast<float>(point.y - box.y)}};
    };
    const std::array theirs{held(from), held(to)};
    const std::array ours{roundedToSubpixels(from), roundedToSubpixels(to)};
    const double first = std::floor(std::min(ours[0].y, ours[1].y) + 0.5) + 0.5;
    const auto rows =
        static_cast<std::size_t>(std::floor(std::max(ours[0].y, ours[1].y) + 0.5) + 0.5 - first);
    if (theirs == ours || theirs[0].y == theirs[1].y || rows > rowsLeft) {
        return;
    }
    rowsLeft -= rows;
    const std::size_t before = ring.size();
    bool differs = false;
    for (std::size_t row = 0; row < rows; ++row) {
        const double y = first + static_cast<double>(from.y < to.y ? row : rows - 1 - row);
        const double x =
            std::clamp(crossingOf(theirs[0], theirs[1], y), std::min(from.x, to.x) - clearance,
                       std::max(from.x, to.x) + clearance);
        const double gap = std::floor(x + 0.5);
        differs |= gap != std::floor(crossingOf(ours[0], ours[1], y) + 0.5);
        ring.push_back({std::clamp(x, gap - 0.5 + clearance, gap + 0.5 - clearance), y});
    }
    if (!differs) {
        ring.resize(before);
    }
}

} // namespace

void pinEdges(Part& part, std::size_t& rowsLeft) {
    const Rect box = pixelBounds(part);
    for (Ring& ring : part.rings) {
        Ring pinned;
        for (std::size_t at = 0; at < ring.size(); ++at) {
            pinned.push_back(ring[at]);
            pinEdge(pinned, ring[at], ring[(at + 1) % ring.size()], box, rowsLeft);
        }
        ring.assign(pinned.begin(), pinned.end());
    }
}

Ring roundedRing(const Rect& box, int cornerDiameter) {
    const double rx = std::min(box.width, cornerDiameter) / 2.0;
    const double ry = std::min(box.height, cornerDiameter) / 2.0;
    // The usual cubic for a quarter of a circle.
    constexpr double handle = 4 * (std::numbers::sqrt2 - 1) / 3;
    Ring ring;
    for (const auto& [right, low] :
         {std::pair{false, false}, {true, false}, {true, true}, {false, true}}) {
        const Point corner{static_cast<double>(right ? box.right() : box.x),
                           static_cast<double>(low ? box.bottom() : box.y)};
        Point from{corner.x, corner.y + (low ? -ry : ry)};
        Point to{corner.x + (right ? -rx : rx), corner.y};
        if (right != low) {
            std::swap(from, to);
        }
        ring.push_back(from);
        appendCurve(ring, {from, along(from, corner, handle), along(to, corner, handle), to});
    }
    return ring;
}

void appendCurve(Ring& ring, const Ring& controls) {
    flatten(ring, {controls[0], controls[1], controls[2], controls.back()}, controls.size() - 1, 0);
}

std::size_t splineVertices(const Ring& knots, bool closed) {
    double length = 0;
    for (std::size_t at = 0; at + (closed ? 0 : 1) < knots.size(); ++at) {
        length += distanceBetween(knots[at], knots[(at + 1) % knots.size()]);
    }
    // ImageJ takes a point every two pixels, and its last repeats its first. Past 256 between two
    // knots, more would only let a few bytes ask for millions.
    return std::clamp<std::size_t>(static_cast<std::size_t>(length / 2), 100, 256 * knots.size()) -
           (closed ? 1 : 0);
}

Ring splineRing(const Ring& knots, bool closed) {
    // The parameter grows by the square root of each chord's length.
    std::vector<double> steps;
    double total = 0;
    for (std::size_t at = 0; at + (closed ? 0 : 1) < knots.size(); ++at) {
        const double chord = distanceBetween(knots[at], knots[(at + 1) % knots.size()]);
        total += steps.emplace_back(std::max(std::sqrt(chord), 0.001));
    }
    const Ring bends = splineBends(knots, steps, closed);
    Ring ring(splineVertices(knots, closed));
    const auto chords = static_cast<double>(ring.size() - (closed ? 0 : 1));
    std::size_t at = 0;
    double start = 0;
    for (std::size_t index = 0; index < ring.size(); ++index) {
        const double place = total * static_cast<double>(index) / chords;
        while (at + 1 < steps.size() && place > start + steps[at]) {
            start += steps[at++];
        }
        const std::size_t after = (at + 1) % knots.size();
        const double t = (place - start) / steps[at];
        const double s = 1 - t;
        ring[index] = along(knots[at], knots[after], t);
        for (const auto axis : {&Point::x, &Point::y}) {
            ring[index].*axis +=
                ((s * s * s - s) * bends[at].*axis + (t * t * t - t) * bends[at + 1].*axis) *
                steps[at] * steps[at] / 6;
        }
    }
    return ring;
}

} // namespace txs::io::region_io::imagej
