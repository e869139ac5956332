#pragma once

#include <cstdint>

#include "core/geometry.hpp"

namespace txs {

struct SpanMask;

/// Exact sums over the columns x and rows y of a set of pixels.
struct Moments {
    std::uint64_t count = 0;
    __uint128_t x = 0;
    __uint128_t y = 0;
    __uint128_t xx = 0;
    __uint128_t xy = 0;
    __uint128_t yy = 0;

    static Moments of(const SpanMask& mask);
    static Moments of(Size frame);

    /// Adds other pixels, whose coordinates count from (left, top).
    void add(const Moments& other, int left = 0, int top = 0);
    /// Of the pixels' centres. There is at least one.
    [[nodiscard]] Point centroid() const;

    /// The whole lengths of the ellipse that has the same second moments, as in scikit-image.
    struct Axes {
        double major;
        double minor;
    };
    [[nodiscard]] Axes axes(double pixelWidth, double pixelHeight) const;
    bool operator==(const Moments&) const = default;
};

} // namespace txs
