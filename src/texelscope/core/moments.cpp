#include "core/moments.hpp"

#include <algorithm>
#include <cmath>

#include "core/span_mask.hpp"

namespace txs {
namespace {

/// Of the whole numbers below `end`.
std::uint64_t sumBelow(int end) {
    const auto n = static_cast<std::uint64_t>(end);
    return n * (n - 1) / 2;
}

/// Three times the sum of their squares, which spares each span a division.
__uint128_t tripleSquaresBelow(int end) {
    return __uint128_t{sumBelow(end)} * (2 * static_cast<std::uint64_t>(end) - 1);
}

} // namespace

Moments Moments::of(const SpanMask& mask) {
    Moments total;
    for (const Span& span : mask.spans) {
        const auto length = static_cast<std::uint64_t>(span.end - span.begin);
        const auto row = static_cast<std::uint64_t>(span.y);
        const __uint128_t columns = sumBelow(span.end) - sumBelow(span.begin);
        const __uint128_t rows = __uint128_t{length} * row;
        total.count += length;
        total.x += columns;
        total.y += rows;
        total.xx += tripleSquaresBelow(span.end) - tripleSquaresBelow(span.begin);
        total.xy += columns * row;
        total.yy += rows * row;
    }
    total.xx /= 3;
    return total;
}

Moments Moments::of(Size frame) {
    const auto width = static_cast<__uint128_t>(frame.width);
    const auto height = static_cast<__uint128_t>(frame.height);
    return {.count = static_cast<std::uint64_t>(frame.area()),
            .x = sumBelow(frame.width) * height,
            .y = sumBelow(frame.height) * width,
            .xx = tripleSquaresBelow(frame.width) / 3 * height,
            .xy = __uint128_t{sumBelow(frame.width)} * sumBelow(frame.height),
            .yy = tripleSquaresBelow(frame.height) / 3 * width};
}

void Moments::add(const Moments& other, int left, int top) {
    const auto dx = static_cast<__uint128_t>(left);
    const auto dy = static_cast<__uint128_t>(top);
    count += other.count;
    x += other.x + dx * other.count;
    y += other.y + dy * other.count;
    xx += other.xx + dx * (2 * other.x + dx * other.count);
    xy += other.xy + dx * other.y + dy * other.x + dx * dy * other.count;
    yy += other.yy + dy * (2 * other.y + dy * other.count);
}

Point Moments::centroid() const {
    const double twice = 2 * static_cast<double>(count);
    return {static_cast<double>(2 * x + count) / twice, static_cast<double>(2 * y + count) / twice};
}

Moments::Axes Moments::axes(double pixelWidth, double pixelHeight) const {
    // The subtraction is in integers, so a small region far from the origin loses nothing.
    const auto covariance = [this](__uint128_t products, __uint128_t first, __uint128_t second) {
        const auto pixels = static_cast<double>(count);
        return static_cast<double>(static_cast<__int128_t>(products * count - first * second)) /
               (pixels * pixels);
    };
    const double across = covariance(xx, x, x) * pixelWidth * pixelWidth;
    const double down = covariance(yy, y, y) * pixelHeight * pixelHeight;
    const double skew = covariance(xy, x, y) * pixelWidth * pixelHeight;
    const double larger = (across + down) / 2 + std::hypot((across - down) / 2, skew);
    const double smaller = larger > 0 ? (across * down - skew * skew) / larger : 0;
    return {4 * std::sqrt(larger), 4 * std::sqrt(std::clamp(smaller, 0.0, larger))};
}

} // namespace txs
