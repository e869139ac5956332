#include "gl/mask_pieces.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/edge_marks.hpp"

namespace txs::gl {
namespace {

using edges::Vertex;
using edges::Wide;

/// Taller pieces mean fewer rectangles, but more pixels tested in vain.
constexpr int pieceRows = 32;
constexpr Wide fixedOne = 65536;

/// a x + b y + c, at the pixel (x, y).
struct Linear {
    Wide a;
    Wide b;
    Wide c;

    /// The first pixel of the row at which the value reaches `level`, within `bounds`. a > 0.
    [[nodiscard]] int reaches(Wide level, int row, const Rect& bounds) const {
        const Wide x = -divideRoundingDown(b * row + c - level, a);
        return static_cast<int>(std::clamp<Wide>(x, bounds.x, bounds.right()));
    }
};

/// Not negative for the pixels that have the edge on their left. `top` is above `bottom`.
Linear rightOfEdge(Vertex top, Vertex bottom, FillRule rule) {
    const Wide dx = bottom.x - top.x;
    const Wide dy = bottom.y - top.y;
    if (rule == FillRule::OpenCv) {
        const Wide slope = dx * fixedOne / dy;
        return {fixedOne, -slope, top.y * slope - top.x * fixedOne - 1};
    }
    const Wide atOrigin = top.y * dx - top.x * dy;
    return {dy, -dx, divideRoundingDown(atOrigin - 1, subpixelsPerPixel)};
}

/// Turns the rings of one part into pieces.
class PartTracer {
public:
    PartTracer(FillRule rule, const Rect& area, int dx, int dy, MaskLayer& layer,
               std::vector<MaskPiece>& lines)
        : rule_(rule), area_(area), dx_(dx), dy_(dy), layer_(layer), lines_(lines) {}

    void trace(const Ring& ring) {
        if (ring.empty()) {
            return;
        }
        Vertex from = snapped(ring.back());
        for (const Point& point : ring) {
            const Vertex to = snapped(point);
            addCrossings(from, to);
            if (rule_ == FillRule::OpenCv) {
                addOutline(from, to);
            }
            from = to;
        }
        // The last step ends in the row where it began, and so flips nothing.
        while (steps_.size() > 1) {
            mergeSteps();
        }
        steps_.clear();
    }

private:
    /// Flips every pixel from `x` rightwards, between two rows given in the ring's direction.
    struct Step {
        int x;
        int from;
        int to;
        int merges;
    };

    [[nodiscard]] Vertex snapped(Point point) const {
        return {edges::snap(point.x, rule_), edges::snap(point.y, rule_)};
    }

    /// The first row that an edge from this vertex downwards crosses.
    [[nodiscard]] int rowAt(Vertex vertex) const {
        const Wide row = rule_ == FillRule::OpenCv ? vertex.y
                         : rule_ == FillRule::Coco
                             ? edges::CocoEdge::lineAfter(vertex.y)
                             : divideRoundingDown(vertex.y, subpixelsPerPixel) + 1;
        return static_cast<int>(std::clamp<Wide>(row, area_.y, area_.bottom()));
    }

    void emit(std::vector<MaskPiece>& pieces, const Rect& box, Linear test = {}, Wide range = 0) {
        if (!box.empty()) {
            const auto word = [](Wide value) { return static_cast<std::uint32_t>(value); };
            pieces.push_back({box.moved(dx_, dy_),
                              {word(test.a), word(test.b),
                               word(test.c - test.a * dx_ - test.b * dy_), word(range)}});
        }
    }

    void addCrossings(Vertex from, Vertex to) {
        const int last = rowAt(to);
        int row = rowAt(from);
        if (row == last) {
            return;
        }
        if (rule_ == FillRule::Coco) {
            addCocoSteps(row < last ? edges::CocoEdge(from, to) : edges::CocoEdge(to, from), row,
                         last);
            return;
        }
        const Linear test =
            row < last ? rightOfEdge(from, to, rule_) : rightOfEdge(to, from, rule_);
        const auto columns = [&](int rowA, int rowB) -> std::pair<int, int> {
            return std::minmax({test.reaches(0, std::min(rowA, rowB), area_),
                                test.reaches(0, std::max(rowA, rowB) - 1, area_)});
        };
        // Few enough rows for the test to fit in 32 bits. One row has an empty box, and no test.
        const Wide safeRows = (Wide{1} << 29) / (test.a + std::abs(test.b));
        int rows = static_cast<int>(std::clamp<Wide>(safeRows, 1, pieceRows));
        if (std::abs(last - row) > rows) {
            const auto [left, right] = columns(row, last);
            rows = left == right ? area_.height : rows;
        }
        while (row != last) {
            const int next = row + std::clamp(last - row, -rows, rows);
            const auto [left, right] = columns(row, next);
            emit(layer_.edges, Rect::between(left, std::min(row, next), right, std::max(row, next)),
                 test, Wide{1} << 31);
            addStep({right, row, next, 0});
            row = next;
        }
    }

    /// No integer test rounds as this rule's doubles do, so its edges are steps from the start.
    void addCocoSteps(const edges::CocoEdge& edge, int row, int last) {
        const int direction = row < last ? 1 : -1;
        const auto columnFrom = [&](int from) {
            const Wide column = edge.flipInRow(std::min(from, from + direction));
            return static_cast<int>(std::clamp<Wide>(column, area_.x, area_.right()));
        };
        Step step{columnFrom(row), row, last, 0};
        for (row += direction; row != last; row += direction) {
            if (const int x = columnFrom(row); x != step.x) {
                addStep({step.x, step.from, row, 0});
                step = {x, row, last, 0};
            }
        }
        addStep(step);
    }

    /// Steps merge in pairs, then pairs of pairs, so that most rectangles stay small. Filling from
    /// each step to the right edge would touch a pixel once for every edge to its left.
    void addStep(Step step) {
        steps_.push_back(step);
        while (steps_.size() > 1 && steps_.back().merges == steps_[steps_.size() - 2].merges) {
            mergeSteps();
        }
    }

    /// Moves the shorter of the last two steps in line with the other, flipping what it passes.
    void mergeSteps() {
        const Step second = steps_.back();
        steps_.pop_back();
        Step& first = steps_.back();
        const bool firstMoves = std::abs(first.to - first.from) < std::abs(second.to - second.from);
        const Step& moved = firstMoves ? first : second;
        emit(layer_.steps,
             Rect::between(std::min(first.x, second.x), std::min(moved.from, moved.to),
                           std::max(first.x, second.x), std::max(moved.from, moved.to)));
        first = {firstMoves ? second.x : first.x, first.from, second.to, first.merges + 1};
    }

    void addOutline(Vertex from, Vertex to) {
        if (from.x > to.x) {
            std::swap(from, to);
        }
        const auto [top, bottom] = from.y < to.y ? std::pair(from, to) : std::pair(to, from);
        const Rect box = intersect(
            area_, Rect::between(static_cast<int>(from.x), static_cast<int>(top.y),
                                 static_cast<int>(to.x) + 1, static_cast<int>(bottom.y) + 1));
        const Wide width = to.x - from.x;
        const Wide height = bottom.y - top.y;
        if (width == 0 || height == 0) {
            emit(lines_, box, {}, 1);
            return;
        }
        // Step i has moved j when 0 <= 2 m i + M - 1 - 2 M j < 2 M. For a steep line that is
        // mirrored, so that the value grows with x.
        const Wide longer = std::max(width, height);
        Linear line{2 * height, to.y > from.y ? -2 * width : 2 * width, 0};
        line.c = (width >= height ? longer - 1 : longer) - line.a * from.x - line.b * from.y;
        addBand(box, line, 2 * longer);
        // A crossing exactly on a pixel sets it. That pixel is on the line, until the rounded slope
        // has drifted by half a pixel.
        if (height >= fixedOne / 2) {
            Linear crossing = rightOfEdge(top, bottom, rule_);
            ++crossing.c;
            addBand(intersect(
                        box, {box.x, static_cast<int>(top.y), box.width, static_cast<int>(height)}),
                    crossing, 1);
        }
    }

    /// Sets the pixels of the box at which 0 <= test < range.
    void addBand(const Rect& box, const Linear& test, Wide range) {
        for (int top = box.y; top < box.bottom(); top += pieceRows) {
            const int last = std::min(top + pieceRows, box.bottom()) - 1;
            const int left = std::min(test.reaches(0, top, box), test.reaches(0, last, box));
            const int right =
                std::max(test.reaches(range, top, box), test.reaches(range, last, box));
            emit(lines_, Rect::between(left, top, right, last + 1), test, range);
        }
    }

    FillRule rule_;
    Rect area_;
    int dx_;
    int dy_;
    MaskLayer& layer_;
    std::vector<MaskPiece>& lines_;
    std::vector<Step> steps_;
};

} // namespace

void MaskPieces::add(const Region& region, const Rect& area, int x, int y) {
    const int dx = x - area.x;
    const int dy = y - area.y;
    std::size_t layer = 0;
    for (const Part& part : region.parts) {
        if (part.bitmap) {
            for (const Span& span : part.bitmap->clipped(area).spans) {
                spans.push_back({{span.begin + dx, span.y + dy, span.end - span.begin, 1}});
            }
            continue;
        }
        const Rect box = intersect(pixelBounds(part), area);
        if (box.empty()) {
            continue;
        }
        layers.resize(std::max(layers.size(), layer + 1));
        PartTracer tracer(region.rule, box, dx, dy, layers[layer], lines);
        for (const Ring& ring : part.rings) {
            tracer.trace(ring);
        }
        layers[layer++].covers.push_back({box.moved(dx, dy)});
    }
}

} // namespace txs::gl
