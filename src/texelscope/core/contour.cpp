#include "core/contour.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/span_algebra.hpp"

namespace txs {
namespace {

/// The pixels that lack a neighbour at one of their four sides.
SpanMask borderOf(const SpanMask& mask) {
    SpanMask inner;
    inner.spans.reserve(mask.spans.size());
    for (const Span& span : mask.spans) {
        if (span.end - span.begin > 2) {
            inner.spans.push_back({span.y, span.begin + 1, span.end - 1});
        }
    }
    return without(mask, overlap(overlap(inner, mask.moved(0, 1)), mask.moved(0, -1)));
}

void countBorderSteps(const SpanMask& mask, Contour& contour) {
    const std::vector<Span> border = borderOf(mask).spans;
    const Rect box = mask.bounds();
    const auto stride = static_cast<std::size_t>(box.width) + 2;
    // Four rows in turn, of which three are in use.
    std::vector<std::uint8_t> marks(4 * stride);
    const auto markAt = [&](int y, int x) {
        return marks.data() + static_cast<std::size_t>(y & 3) * stride + (x - box.x + 1);
    };
    auto marked = border.begin();
    auto cleared = border.begin();
    for (const Span& span : border) {
        for (; cleared->y < span.y - 1; ++cleared) {
            std::fill_n(markAt(cleared->y, cleared->begin), cleared->end - cleared->begin, 0);
        }
        for (; marked != border.end() && marked->y <= span.y + 1; ++marked) {
            std::fill_n(markAt(marked->y, marked->begin), marked->end - marked->begin, 1);
        }
        const std::uint8_t* above = markAt(span.y - 1, span.begin);
        const std::uint8_t* own = markAt(span.y, span.begin);
        const std::uint8_t* below = markAt(span.y + 1, span.begin);
        for (int x = 0; x < span.end - span.begin; ++x) {
            const int inRow = own[x - 1] + own[x + 1];
            const int sides = inRow + above[x] + below[x];
            const int corners = above[x - 1] + above[x + 1] + below[x - 1] + below[x + 1];
            const bool bend = sides == 1 && (corners == 1 || corners == 2);
            // The sixths of this pixel's length that each neighbour at a side stands for.
            const int share = bend ? 3 : corners > 2 ? 0 : sides == 2 ? 3 : sides == 3 ? 2 : 0;
            const bool slant = (sides == 0 && corners == 2) || (sides == 1 && corners == 3);
            contour.across += static_cast<std::uint64_t>(share * inRow);
            contour.down += static_cast<std::uint64_t>(share * (sides - inRow));
            contour.slanting += bend ? 3U : slant ? 6U : 0U;
        }
    }
}

/// A place in halves of a pixel, where the centres are even.
struct HalfPoint {
    std::int64_t x;
    std::int64_t y;
};

/// The right side of a convex hull, from the top. With x negated, it is the left.
class HullSide {
public:
    explicit HullSide(std::size_t rows) { corners.reserve(rows + 4); }

    /// The outermost pixel of the next row.
    void addPixel(std::int64_t x, std::int64_t y) {
        add({2 * x, 2 * y - 1});
        add({2 * x + 1, 2 * y});
        add({2 * x, 2 * y + 1});
    }

    /// The side around the pixels whose centres are within this one. It adds the outermost x of
    /// each row to `sum`.
    [[nodiscard]] HullSide aroundCentres(std::int64_t& sum) const {
        HullSide around(corners.size() + 8);
        auto to = corners.begin() + 1;
        for (std::int64_t y = corners.front().y + 1; y < corners.back().y; y += 2) {
            while (to->y < y) {
                ++to;
            }
            const HalfPoint from = to[-1];
            const std::int64_t rise = to->y - from.y;
            const std::int64_t x =
                divideRoundingDown(from.x * rise + (to->x - from.x) * (y - from.y), 2 * rise);
            sum += x;
            around.addPixel(x, y / 2);
        }
        return around;
    }

    std::vector<HalfPoint> corners;

private:
    void add(HalfPoint next) {
        if (!corners.empty() && corners.back().y == next.y) {
            if (corners.back().x >= next.x) {
                return;
            }
            corners.pop_back();
        }
        for (; corners.size() > 1; corners.pop_back()) {
            const HalfPoint a = corners.end()[-2];
            const HalfPoint b = corners.back();
            if ((b.x - a.x) * (next.y - a.y) > (next.x - a.x) * (b.y - a.y)) {
                break;
            }
        }
        corners.push_back(next);
    }
};

void measureHull(const std::vector<Span>& spans, Contour& contour) {
    HullSide left(spans.size());
    HullSide right(spans.size());
    for (std::size_t at = 0; at < spans.size(); ++at) {
        const Span& span = spans[at];
        if (at == 0 || spans[at - 1].y != span.y) {
            left.addPixel(-span.begin, span.y);
        }
        if (at + 1 == spans.size() || spans[at + 1].y != span.y) {
            right.addPixel(span.end - 1, span.y);
        }
    }
    std::int64_t count = spans.back().y - spans.front().y + 1;
    left = left.aroundCentres(count);
    right = right.aroundCentres(count);
    contour.convexPixels = static_cast<std::uint64_t>(count);
    contour.corners.reserve(left.corners.size() + right.corners.size());
    for (const HullSide* side : {&left, &right}) {
        for (const HalfPoint& corner : side->corners) {
            const auto x = static_cast<double>(side == &left ? -corner.x : corner.x);
            contour.corners.push_back({(x + 1) / 2, static_cast<double>(corner.y + 1) / 2});
        }
    }
}

} // namespace

Contour Contour::of(const SpanMask& mask) {
    Contour contour{mask.count()};
    if (contour.pixels > 0) {
        countBorderSteps(mask, contour);
        measureHull(mask.spans, contour);
    }
    return contour;
}

double Contour::perimeter(double pixelWidth, double pixelHeight) const {
    const double straight =
        static_cast<double>(across) * pixelWidth + static_cast<double>(down) * pixelHeight;
    return straight / 6 + static_cast<double>(slanting) / 6 * std::hypot(pixelWidth, pixelHeight);
}

double Contour::feret(double pixelWidth, double pixelHeight) const {
    double most = 0;
    for (std::size_t one = 0; one < corners.size(); ++one) {
        double farthest = 0;
        for (std::size_t other = 0; other < one; ++other) {
            const double dx = (corners[one].x - corners[other].x) * pixelWidth;
            const double dy = (corners[one].y - corners[other].y) * pixelHeight;
            farthest = std::max(farthest, dx * dx + dy * dy);
        }
        most = std::max(most, farthest);
    }
    return std::sqrt(most);
}

} // namespace txs
