#pragma once

#include <algorithm>
#include <cstdint>

namespace txs {

/// A position in pixels. Pixel (x, y) covers [x, x+1) x [y, y+1), and row 0 is the top.
struct Point {
    double x = 0;
    double y = 0;
    bool operator==(const Point&) const = default;
};

struct Size {
    int width = 0;
    int height = 0;
    [[nodiscard]] std::int64_t area() const { return std::int64_t{width} * height; }
    bool operator==(const Size&) const = default;
};

/// Whole pixels. `right()` and `bottom()` are exclusive.
struct Rect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    static Rect of(Size size) { return {0, 0, size.width, size.height}; }
    static Rect between(int left, int top, int right, int bottom) {
        return right > left && bottom > top ? Rect{left, top, right - left, bottom - top} : Rect{};
    }

    [[nodiscard]] int right() const { return x + width; }
    [[nodiscard]] int bottom() const { return y + height; }
    [[nodiscard]] Size size() const { return {width, height}; }
    [[nodiscard]] std::int64_t area() const { return size().area(); }
    [[nodiscard]] bool empty() const { return width <= 0 || height <= 0; }
    [[nodiscard]] Rect moved(int dx, int dy) const { return {x + dx, y + dy, width, height}; }
    [[nodiscard]] Rect grown(int margin) const {
        return {x - margin, y - margin, width + 2 * margin, height + 2 * margin};
    }
    bool operator==(const Rect&) const = default;
};

inline Rect intersect(const Rect& a, const Rect& b) {
    return Rect::between(std::max(a.x, b.x), std::max(a.y, b.y), std::min(a.right(), b.right()),
                         std::min(a.bottom(), b.bottom()));
}

/// The smallest rectangle around both. An empty one adds nothing.
inline Rect enclose(const Rect& a, const Rect& b) {
    if (a.empty() || b.empty()) {
        return a.empty() ? b : a;
    }
    return Rect::between(std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.right(), b.right()),
                         std::max(a.bottom(), b.bottom()));
}

} // namespace txs
