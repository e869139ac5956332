#include "core/transform.hpp"

#include <algorithm>
#include <cmath>

#include "core/convex.hpp"

namespace txs {
namespace {

/// The corners of the part of `frame` that the matrix takes into `area`, at depths of that sign.
std::vector<Point> partThatGoesTo(const Rect& area, const Rect& frame,
                                  const std::array<double, 9>& m, double sign) {
    const std::array<Point, 4> corners = cornersOf(frame);
    std::vector<Point> part(corners.begin(), corners.end());
    const auto bound = [&](std::size_t row, int edge, double side) {
        part = keptSide(part, {side * (m[row] - edge * m[6]), side * (m[row + 1] - edge * m[7]),
                               side * (m[row + 2] - edge * m[8])});
    };
    bound(0, area.x, sign);
    bound(0, area.right(), -sign);
    bound(3, area.y, sign);
    bound(3, area.bottom(), -sign);
    return part;
}

} // namespace

Point Transform::operator()(Point point) const {
    const auto row = [&](std::size_t first) {
        return matrix[first] * point.x + matrix[first + 1] * point.y + matrix[first + 2];
    };
    return {row(0) / row(6), row(3) / row(6)};
}

Rect Transform::boxAround(const Rect& area, int margin, const Rect& within) const {
    if (area.empty()) {
        return {};
    }
    Point low{HUGE_VAL, HUGE_VAL};
    Point high{-HUGE_VAL, -HUGE_VAL};
    const auto take = [&](Point corner) {
        low = {std::min(low.x, corner.x), std::min(low.y, corner.y)};
        high = {std::max(high.x, corner.x), std::max(high.y, corner.y)};
    };
    int inFront = 0;
    for (const Point corner : cornersOf(area)) {
        const double depth = matrix[6] * corner.x + matrix[7] * corner.y + matrix[8];
        inFront += depth > 0 ? 1 : depth < 0 ? -1 : 0;
    }
    if (std::abs(inFront) == 4) {
        for (const Point corner : cornersOf(area)) {
            take((*this)(corner));
        }
    } else {
        // The image of an area that crosses the horizon has no bounds but those of `within`.
        for (const double sign : {-1.0, 1.0}) {
            std::ranges::for_each(
                partThatGoesTo(area.grown(1), within.grown(margin), inverse().matrix, sign), take);
        }
    }
    const auto column = [&](double x) {
        return static_cast<int>(std::clamp<double>(x, within.x, within.right()));
    };
    const auto row = [&](double y) {
        return static_cast<int>(std::clamp<double>(y, within.y, within.bottom()));
    };
    return Rect::between(column(std::floor(low.x) - margin), row(std::floor(low.y) - margin),
                         column(std::ceil(high.x) + margin), row(std::ceil(high.y) + margin));
}

Transform Transform::then(const Transform& next) const {
    Transform both{{}};
    for (std::size_t at = 0; at < 9; ++at) {
        for (std::size_t k = 0; k < 3; ++k) {
            both.matrix[at] += next.matrix[at / 3 * 3 + k] * matrix[k * 3 + at % 3];
        }
    }
    return both;
}

Transform Transform::inverse() const {
    const auto& [a, b, c, d, e, f, g, h, i] = matrix;
    Transform result{{e * i - f * h, c * h - b * i, b * f - c * e, f * g - d * i, a * i - c * g,
                      c * d - a * f, d * h - e * g, b * g - a * h, a * e - b * d}};
    const double determinant = a * result.matrix[0] + b * result.matrix[3] + c * result.matrix[6];
    for (double& entry : result.matrix) {
        entry /= determinant;
    }
    return result;
}

bool Transform::crossesHorizon(std::span<const Point> ring) const {
    const auto depthOf = [&](Point at) { return matrix[6] * at.x + matrix[7] * at.y + matrix[8]; };
    return std::ranges::any_of(
        ring, [&](Point vertex) { return !(depthOf(vertex) * depthOf(ring.front()) > 0); });
}

std::optional<std::array<int, 2>> Transform::wholeShift() const {
    const double dx = std::round(matrix[2]);
    const double dy = std::round(matrix[5]);
    if (*this != shift(dx, dy) || std::abs(dx) + std::abs(dy) > 1e9) {
        return std::nullopt;
    }
    return std::array{static_cast<int>(dx), static_cast<int>(dy)};
}

} // namespace txs
