#pragma once

#include "core/arithmetic.hpp"
#include "core/fill_rule.hpp"

// The arithmetic of the fill rules. The CUDA kernels compile it too, so it calls no library.
//
// An edge leaves marks in a band of rows, and a pixel is inside if it is set, or if an odd number
// of its row's flips are at or left of it. A band has a `height`, and these, for any columns:
//
//     flipFrom(x, y)    set(x, y)    set(begin, end, y)

namespace txs::edges {

using Wide = std::int64_t;

/// In its rule's units.
struct Vertex {
    Wide x = 0;
    Wide y = 0;
};

constexpr Wide lesser(Wide a, Wide b) {
    return b < a ? b : a;
}
constexpr Wide greater(Wide a, Wide b) {
    return a < b ? b : a;
}

constexpr Wide unitsPerPixel(FillRule rule) {
    return rule == FillRule::OpenCv ? 1 : rule == FillRule::Center ? subpixelsPerPixel : 5;
}

/// A coordinate in the rule's units, which fit 32 bits. `center` counts from a pixel's centre.
inline Wide snap(double coordinate, FillRule rule) {
    if (rule == FillRule::OpenCv) {
        return static_cast<Wide>(__builtin_floor(coordinate));
    }
    const double scaled = coordinate * static_cast<double>(unitsPerPixel(rule));
    if (rule == FillRule::Center) {
        return static_cast<Wide>(__builtin_rint(scaled)) - subpixelsPerPixel / 2;
    }
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): pycocotools rounds this way, also below zero.
    return static_cast<Wide>(scaled + 0.5);
}

/// floor((start + n * step) / divisor) for n = 0, 1, ..., with no division after the first.
class Quotient {
public:
    Quotient(Wide start, Wide step, Wide divisor)
        : divisor_(divisor), value_(divideRoundingDown(start, divisor)),
          remainder_(start - value_ * divisor), valueStep_(divideRoundingDown(step, divisor)),
          remainderStep_(step - valueStep_ * divisor) {}

    [[nodiscard]] Wide value() const { return value_; }
    void advance() {
        remainder_ += remainderStep_;
        const Wide carry = remainder_ >= divisor_ ? 1 : 0;
        remainder_ -= divisor_ & -carry;
        value_ += valueStep_ + carry;
    }

private:
    Wide divisor_, value_, remainder_, valueStep_, remainderStep_;
};

/// A Quotient in fixed point, which is cheaper. It is exact for the lines of the `opencv` rule:
/// their divisors are at most 2^20, and its error stays under the 2^-21 that is added at the start.
class LineQuotient {
public:
    LineQuotient(Wide start, Wide step, Wide divisor) {
        const double scale = 0x1p41 / static_cast<double>(divisor);
        value_ = static_cast<Wide>(static_cast<double>(start) * scale) + (Wide{1} << 20);
        step_ = static_cast<Wide>(static_cast<double>(step) * scale);
    }

    [[nodiscard]] Wide value() const { return value_ >> 41; }
    [[nodiscard]] Wide next() const { return (value_ + step_) >> 41; }
    void advance(Wide direction) { value_ += direction * step_; }

private:
    Wide value_, step_;
};

/// Vertices in whole pixels. It marks the crossings and the 8-connected line in one walk down.
template <typename Rows> void markOpenCvEdge(Rows band, Vertex top, Vertex bottom) {
    const Wide left = lesser(top.x, bottom.x);
    const Wide dx = greater(top.x, bottom.x) - left;
    const Wide dy = bottom.y - top.y;
    if (dy == 0) {
        band.set(left, left + dx + 1, top.y);
        return;
    }
    constexpr Wide one = 65536;
    const Wide slope = (bottom.x - top.x) * one / dy;
    const Wide first = greater(top.y, 0);
    // The line is defined from its left end, and this many rows of it lie before row `first`.
    const Wide rows = top.x == left ? first - top.y : bottom.y - first;
    const Wide direction = top.x == left ? 1 : -1;
    const auto walk = [&](LineQuotient line, auto markLine) {
        Wide x = top.x * one + (first - top.y) * slope;
        Wide y = first;
        for (const Wide end = lesser(bottom.y, band.height); y < end; ++y, x += slope) {
            markLine(line, y);
            line.advance(direction);
            band.flipFrom((x >> 16) + 1, y);
            if ((x & (one - 1)) == 0) [[unlikely]] {
                band.set(x >> 16, y);
            }
        }
        if (y < band.height) {
            markLine(line, y);
        }
    };
    if (dy >= dx) {
        walk({2 * dx * rows + dy - 1, 2 * dx, 2 * dy},
             [&](const LineQuotient& moved, Wide y) { band.set(left + moved.value(), y); });
    } else {
        // The first step that lands in each row.
        walk({2 * dx * rows - dx + 2 * dy, 2 * dx, 2 * dy}, [&](const LineQuotient& step, Wide y) {
            band.set(left + greater(step.value(), 0), left + lesser(step.next(), dx + 1), y);
        });
    }
}

/// Vertices in subpixels, from the centre of the band's first pixel.
template <typename Rows> void markCenterEdge(Rows band, Vertex top, Vertex bottom) {
    constexpr int shift = 12;
    static_assert(subpixelsPerPixel == 1 << shift);
    const Wide first = greater((top.y >> shift) + 1, 0);
    const Wide end = lesser((bottom.y >> shift) + 1, band.height);
    if (first >= end) {
        return;
    }
    const Wide dx = bottom.x - top.x;
    const Wide dy = bottom.y - top.y;
    // Whole pixels stay out of the products, which then fit 63 bits at any coordinate.
    const Wide whole = top.x >> shift;
    Quotient crossing((top.x & (subpixelsPerPixel - 1)) * dy +
                          (first * subpixelsPerPixel - top.y) * dx,
                      subpixelsPerPixel * dx, subpixelsPerPixel * dy);
    for (Wide y = first; y < end; ++y, crossing.advance()) {
        band.flipFrom(whole + crossing.value() + 1, y);
    }
}

/// An edge under the `coco` rule, which is defined by where edges cross columns. The columns that
/// one edge has crossed by some row are a run from its top end. The flips at the tops cancel around
/// a ring, which leaves one flip a row, at the run's other end.
///
/// Its doubles round as pycocotools' do only if no multiply and add are fused.
class CocoEdge {
public:
    /// The first row or column whose line lies past this coordinate.
    static Wide lineAfter(Wide coordinate) { return divideRoundingDown(coordinate + 2, 5); }

    /// `top` is above `bottom`.
    CocoEdge(Vertex top, Vertex bottom) : falls_(top.x <= bottom.x) {
        const Vertex left = falls_ ? top : bottom;
        const Vertex right = falls_ ? bottom : top;
        steep_ = bottom.y - top.y > right.x - left.x;
        start_ = steep_ ? top : left;
        firstColumn_ = lineAfter(left.x);
        endColumn_ = lineAfter(right.x);
        const auto dx = static_cast<double>(right.x - left.x);
        const auto dy = static_cast<double>(right.y - left.y);
        run_ = dx / dy;
        slope_ = steep_ ? run_ : dy / dx;
    }

    /// For a row from `lineAfter(top.y)` up to `lineAfter(bottom.y)`.
    [[nodiscard]] Wide flipInRow(Wide row) const {
        const Wide below = 5 * row + 3;
        if (steep_) {
            return lineAfter(walked(start_.x, below - start_.y));
        }
        // The guess is good to a column, and the rule's own arithmetic settles it.
        const auto guess = static_cast<Wide>((static_cast<double>(below - start_.y) - 0.5) * run_);
        Wide column = greater(firstColumn_, lesser(lineAfter(start_.x + guess), endColumn_));
        while (column > firstColumn_ && hasPassed(column - 1, below)) {
            --column;
        }
        while (column < endColumn_ && !hasPassed(column, below)) {
            ++column;
        }
        return column;
    }

private:
    /// pycocotools rounds toward zero, which differs only left of the image or above it.
    [[nodiscard]] Wide walked(Wide from, Wide steps) const {
        const double moved = slope_ * static_cast<double>(steps);
        const double at = (static_cast<double>(from) + moved) + 0.5;
        const auto whole = static_cast<Wide>(at);
        return whole - (at < static_cast<double>(whole) ? 1 : 0);
    }

    /// Whether the walk from the left has changed sides of `below` when it crosses this column.
    [[nodiscard]] bool hasPassed(Wide column, Wide below) const {
        return (walked(start_.y, 5 * column + (falls_ ? 2 : 3) - start_.x) >= below) == falls_;
    }

    bool falls_;
    bool steep_;
    Vertex start_;
    Wide firstColumn_, endColumn_;
    double run_, slope_;
};

/// Its rounding depends on where the edge lies, so the vertices are not moved to the band.
template <typename Rows> void markCocoEdge(Rows band, Vertex top, Vertex bottom, Vertex corner) {
    const Wide first = greater(CocoEdge::lineAfter(top.y) - corner.y, 0);
    const Wide end = lesser(CocoEdge::lineAfter(bottom.y) - corner.y, band.height);
    if (first < end) {
        const CocoEdge edge(top, bottom);
        for (Wide y = first; y < end; ++y) {
            band.flipFrom(edge.flipInRow(y + corner.y) - corner.x, y);
        }
    }
}

/// Between two snapped vertices. `corner` is the band's first pixel. An edge marks no row outside
/// those of its ends, which are their y over `unitsPerPixel`, rounded down.
template <FillRule Rule, typename Rows>
void markEdge(Rows band, Vertex from, Vertex to, Vertex corner) {
    constexpr Wide unit = unitsPerPixel(Rule);
    const Wide left = corner.x * unit;
    const Wide above = corner.y * unit;
    if (greater(from.y, to.y) < above || lesser(from.y, to.y) >= above + band.height * unit) {
        return;
    }
    const Vertex top = from.y <= to.y ? from : to;
    const Vertex bottom = from.y <= to.y ? to : from;
    if constexpr (Rule == FillRule::OpenCv) {
        markOpenCvEdge(band, {top.x - left, top.y - above}, {bottom.x - left, bottom.y - above});
    } else if constexpr (Rule == FillRule::Center) {
        markCenterEdge(band, {top.x - left, top.y - above}, {bottom.x - left, bottom.y - above});
    } else {
        markCocoEdge(band, top, bottom, corner);
    }
}

} // namespace txs::edges
