#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry.hpp"

namespace txs {

/// Where positions go: a 3x3 matrix by rows, which multiplies (x, y, 1).
struct Transform {
    std::array<double, 9> matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};

    static Transform shift(double dx, double dy) { return {{1, 0, dx, 0, 1, dy, 0, 0, 1}}; }

    [[nodiscard]] Point operator()(Point point) const;
    /// The pixels of `within` that the box around the area's image touches, with a margin.
    [[nodiscard]] Rect boxAround(const Rect& area, int margin, const Rect& within) const;
    /// This one, and then the next.
    [[nodiscard]] Transform then(const Transform& next) const;
    /// The matrix is not singular.
    [[nodiscard]] Transform inverse() const;
    /// Whether a perspective sends part of the ring through infinity.
    [[nodiscard]] bool crossesHorizon(std::span<const Point> ring) const;
    /// The columns and rows that it moves everything by, if it does only that.
    [[nodiscard]] std::optional<std::array<int, 2>> wholeShift() const;
    bool operator==(const Transform&) const = default;
};

/// What a chain of steps does to a frame's positions.
struct Movement : Transform {
    Movement(const Transform& all = {}) : Transform(all) {}

    /// The convex part of the result that came from the frame. The rest is a step's fill, even
    /// where a position that was cropped away would go. Nothing if there is no such rest.
    std::optional<std::vector<Point>> shown{};

    bool operator==(const Movement&) const = default;
};

} // namespace txs
