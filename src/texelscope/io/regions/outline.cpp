#include "io/regions/outline.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace txs::io::region_io {
namespace {

class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) {
        std::iota(parents_.begin(), parents_.end(), 0);
    }
    /// The lowest member.
    std::size_t find(std::size_t member) {
        while (parents_[member] != member) {
            member = parents_[member] = parents_[parents_[member]];
        }
        return member;
    }
    /// Whether they were apart.
    bool join(std::size_t a, std::size_t b) {
        a = find(a);
        b = find(b);
        parents_[std::max(a, b)] = std::min(a, b);
        return a != b;
    }

private:
    std::vector<std::size_t> parents_;
};

/// Adds a vertex, dropping the one before it if that lies on the way.
void extend(Ring& ring, Point next) {
    if (ring.size() >= 2) {
        const Point a = ring[ring.size() - 2];
        const Point b = ring.back();
        const bool straight = (a.x == b.x && b.x == next.x) || (a.y == b.y && b.y == next.y);
        if (straight && (b.x - a.x) * (next.x - b.x) + (b.y - a.y) * (next.y - b.y) >= 0) {
            ring.pop_back();
        }
    }
    if (ring.empty() || ring.back() != next) {
        ring.push_back(next);
    }
}

/// Span i has two sides: 2i, its left, which runs up, and 2i + 1, its right, which runs down.
/// Linking each side to the next gives loops with the pixels on their right hand.
class Tracer {
public:
    explicit Tracer(const SpanMask& pixels)
        : spans_(pixels.spans), next_(2 * spans_.size()), previous_(next_.size()),
          pieces_(next_.size()), bridged_(spans_.size()), visited_(next_.size()) {
        for (std::size_t above = 0, row = 0; row < next_.size();) {
            std::size_t below = row;
            while (below < next_.size() && rowOf(below) == rowOf(row)) {
                ++below;
            }
            const bool touching = above < row && rowOf(above) + 1 == rowOf(row);
            linkAlongLine(touching ? above : row, row, below);
            if (below == next_.size() || rowOf(below) != rowOf(row) + 1) {
                linkAlongLine(row, below, below);
            }
            above = std::exchange(row, below);
        }
        // A span whose sides are still apart joins a hole's loop to the rest of its piece.
        for (std::size_t span = 0; span < spans_.size(); ++span) {
            bridged_[span] = pieces_.join(2 * span, 2 * span + 1);
        }
    }

    std::vector<Part> alongEdges() {
        // Where a piece meets itself at a corner, the loops part there instead of touching.
        for (const Meeting& meeting : meetings_) {
            const std::size_t a = meeting.arriving ? meeting.a : previous_[meeting.a];
            const std::size_t b = meeting.arriving ? meeting.b : previous_[meeting.b];
            if (pieces_.find(a) == pieces_.find(b)) {
                std::swap(previous_[next_[a]], previous_[next_[b]]);
                std::swap(next_[a], next_[b]);
            }
        }
        std::vector<Part> parts;
        std::vector<std::size_t> partOfPiece(next_.size());
        for (std::size_t side = 0; side < next_.size(); ++side) {
            if (pieces_.find(side) == side) {
                partOfPiece[side] = parts.size();
                parts.emplace_back();
            }
            if (!visited_[side]) {
                parts[partOfPiece[pieces_.find(side)]].rings.push_back(walk(side, false));
            }
        }
        return parts;
    }

    std::vector<Ring> throughCentres() {
        std::vector<Ring> rings;
        for (std::size_t side = 0; side < next_.size(); ++side) {
            if (pieces_.find(side) == side) {
                rings.push_back(walk(side, true));
            }
        }
        return rings;
    }

private:
    /// Two sides that both arrive at, or both leave, a corner where pixels touch diagonally.
    struct Meeting {
        std::size_t a;
        std::size_t b;
        bool arriving;
    };

    static bool isLeft(std::size_t side) { return side % 2 == 0; }
    [[nodiscard]] int rowOf(std::size_t side) const { return spans_[side / 2].y; }
    [[nodiscard]] int columnOf(std::size_t side) const {
        return isLeft(side) ? spans_[side / 2].begin : spans_[side / 2].end;
    }

    /// Links the sides that meet the line between two rows: [above, below) and [below, end).
    /// In order of x they pair off, and of each pair one arrives and the other leaves.
    void linkAlongLine(std::size_t above, std::size_t below, std::size_t end) {
        std::vector<std::size_t> sides(end - above);
        std::iota(sides.begin(), sides.end(), above);
        std::inplace_merge(
            sides.begin(), sides.begin() + static_cast<std::ptrdiff_t>(below - above), sides.end(),
            [&](std::size_t a, std::size_t b) {
                return std::pair(columnOf(a), isLeft(a)) < std::pair(columnOf(b), isLeft(b));
            });
        const auto arrives = [&](std::size_t side) { return isLeft(side) == (side >= below); };
        for (std::size_t at = 0; at < sides.size(); at += 2) {
            const std::size_t from = sides[arrives(sides[at]) ? at : at + 1];
            const std::size_t to = sides[arrives(sides[at]) ? at + 1 : at];
            next_[from] = to;
            previous_[to] = from;
            pieces_.join(from, to);
            if (at > 0 && columnOf(sides[at]) == columnOf(sides[at - 1])) {
                meetings_.push_back({sides[at - 1], sides[at], arrives(sides[at])});
            }
        }
    }

    Ring walk(std::size_t start, bool centres) {
        const double inset = centres ? 0.5 : 0.0;
        const auto x = [&](std::size_t side) {
            return columnOf(side) + (isLeft(side) ? inset : -inset);
        };
        Ring ring;
        for (std::size_t side = start; !visited_[side];) {
            visited_[side] = true;
            if (centres && bridged_[side / 2]) {
                extend(ring, {x(side), rowOf(side) + inset});
                side ^= 1;
                extend(ring, {x(side), rowOf(side) + inset});
            }
            const std::size_t next = next_[side];
            if (columnOf(next) != columnOf(side)) {
                const double y = rowOf(side) + (isLeft(side) ? 0 : 1) +
                                 (columnOf(next) > columnOf(side) ? inset : -inset);
                extend(ring, {x(side), y});
                extend(ring, {x(next), y});
            }
            side = next;
        }
        // Formats want three vertices even of a single pixel or a line.
        ring.resize(std::max<std::size_t>(ring.size(), 3), ring.back());
        return ring;
    }

    std::span<const Span> spans_;
    std::vector<std::size_t> next_;
    std::vector<std::size_t> previous_;
    DisjointSets pieces_;
    std::vector<bool> bridged_;
    std::vector<bool> visited_;
    std::vector<Meeting> meetings_;
};

} // namespace

std::vector<Part> traceForCenter(const SpanMask& pixels) {
    return Tracer(pixels).alongEdges();
}

std::vector<Ring> traceForOpenCv(const SpanMask& pixels) {
    return Tracer(pixels).throughCentres();
}

} // namespace txs::io::region_io
