#pragma once

#include <cstdint>
#include <vector>

#include "core/span_mask.hpp"

namespace txs {

/// What scikit-image's figures of a shape come from. Time follows the spans and the border.
struct Contour {
    std::uint64_t pixels = 0;
    /// The steps between the pixels of the border, in sixths: along a row, a column and a diagonal.
    std::uint64_t across = 0;
    std::uint64_t down = 0;
    std::uint64_t slanting = 0;
    /// The pixels whose centres are in the convex hull of the middles of the pixels' sides.
    std::uint64_t convexPixels = 0;
    /// The corners of that same hull, around those.
    std::vector<Point> corners{};

    static Contour of(const SpanMask& mask);

    [[nodiscard]] double perimeter(double pixelWidth, double pixelHeight) const;
    /// The greatest distance between two corners.
    [[nodiscard]] double feret(double pixelWidth, double pixelHeight) const;
};

} // namespace txs
