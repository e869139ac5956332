#pragma once

#include <array>
#include <optional>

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
    /// The columns and rows that it moves everything by, if it does only that.
    [[nodiscard]] std::optional<std::array<int, 2>> wholeShift() const;
    bool operator==(const Transform&) const = default;
};

} // namespace txs
