#include "core/outline.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace txs {
namespace {

/// Of a span, or of one of its sides.
using SideIndex = std::uint32_t;

class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) {
        std::iota(parents_.begin(), parents_.end(), 0);
    }
    /// The lowest member.
    SideIndex find(SideIndex member) {
        while (parents_[member] != member) {
            member = parents_[member] = parents_[parents_[member]];
        }
        return member;
    }
    /// Whether they were apart.
    bool join(SideIndex a, SideIndex b) {
        a = find(a);
        b = find(b);
        parents_[std::max(a, b)] = std::min(a, b);
        return a != b;
    }

private:
    std::vector<SideIndex> parents_;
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
        for (SideIndex above = 0, row = 0; row < next_.size();) {
            SideIndex below = row;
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
        for (SideIndex span = 0; span < spans_.size(); ++span) {
            bridged_[span] = pieces_.join(2 * span, 2 * span + 1);
        }
    }

    std::vector<Part> alongEdges() {
        // Where a piece meets itself at a corner, the loops part there instead of touching.
        for (const Meeting& meeting : meetings_) {
            const SideIndex a = meeting.arriving ? meeting.a : previous_[meeting.a];
            const SideIndex b = meeting.arriving ? meeting.b : previous_[meeting.b];
            if (pieces_.find(a) == pieces_.find(b)) {
                std::swap(previous_[next_[a]], previous_[next_[b]]);
                std::swap(next_[a], next_[b]);
            }
        }
        std::vector<Part> parts;
        std::vector<SideIndex> partOfPiece(next_.size());
        for (SideIndex side = 0; side < next_.size(); ++side) {
            if (pieces_.find(side) == side) {
                partOfPiece[side] = static_cast<SideIndex>(parts.size());
                parts.emplace_back();
            }
            if (!visited_[side]) {
                parts[partOfPiece[pieces_.find(side)]].rings.push_back(walkEdges(side));
            }
        }
        return parts;
    }

    std::vector<Ring> throughCentres() {
        std::vector<Ring> rings;
        for (SideIndex side = 0; side < next_.size(); ++side) {
            if (pieces_.find(side) == side) {
                rings.push_back(walkCentres(side));
            }
        }
        return rings;
    }

private:
    /// Two sides that both arrive at, or both leave, a corner where pixels touch diagonally.
    struct Meeting {
        SideIndex a;
        SideIndex b;
        bool arriving;
    };

    static bool isLeft(SideIndex side) { return side % 2 == 0; }
    [[nodiscard]] int rowOf(SideIndex side) const { return spans_[side / 2].y; }
    [[nodiscard]] int columnOf(SideIndex side) const {
        return isLeft(side) ? spans_[side / 2].begin : spans_[side / 2].end;
    }

    /// Links the sides that meet the line between two rows: [above, below) and [below, end).
    /// In order of x they pair off, and of each pair one arrives and the other leaves.
    void linkAlongLine(SideIndex above, SideIndex below, SideIndex end) {
        SideIndex upper = above;
        SideIndex lower = below;
        // At one column, a right side comes before a left one.
        const auto place = [&](SideIndex side) { return 2LL * columnOf(side) + isLeft(side); };
        const auto take = [&] {
            const bool fromAbove = lower == end || (upper < below && place(upper) <= place(lower));
            return fromAbove ? upper++ : lower++;
        };
        const auto arrives = [&](SideIndex side) { return isLeft(side) == (side >= below); };
        for (SideIndex at = above, last = 0; at < end; at += 2) {
            const SideIndex first = take();
            const SideIndex second = take();
            const SideIndex from = arrives(first) ? first : second;
            const SideIndex to = arrives(first) ? second : first;
            next_[from] = to;
            previous_[to] = from;
            pieces_.join(from, to);
            if (at > above && columnOf(first) == columnOf(last)) {
                meetings_.push_back({last, first, arrives(first)});
            }
            last = second;
        }
    }

    /// Each step sideways gives two corners.
    Ring walkEdges(SideIndex start) {
        corners_.clear();
        for (SideIndex side = start; !visited_[side]; side = next_[side]) {
            visited_[side] = true;
            if (columnOf(next_[side]) != columnOf(side)) {
                const double y = rowOf(side) + (isLeft(side) ? 0 : 1);
                corners_.push_back({1.0 * columnOf(side), y});
                corners_.push_back({1.0 * columnOf(next_[side]), y});
            }
        }
        return corners_;
    }

    Ring walkCentres(SideIndex start) {
        constexpr double inset = 0.5;
        const auto x = [&](SideIndex side) {
            return columnOf(side) + (isLeft(side) ? inset : -inset);
        };
        Ring ring;
        for (SideIndex side = start; !visited_[side];) {
            visited_[side] = true;
            if (bridged_[side / 2]) {
                extend(ring, {x(side), rowOf(side) + inset});
                side ^= 1;
                extend(ring, {x(side), rowOf(side) + inset});
            }
            const SideIndex next = next_[side];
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
    std::vector<SideIndex> next_;
    std::vector<SideIndex> previous_;
    DisjointSets pieces_;
    std::vector<std::uint8_t> bridged_;
    std::vector<std::uint8_t> visited_;
    std::vector<Meeting> meetings_;
    Ring corners_;
};

double squaredDistance(Point point, Point from, Point to) {
    const Point along{to.x - from.x, to.y - from.y};
    const Point offset{point.x - from.x, point.y - from.y};
    const double length = along.x * along.x + along.y * along.y;
    const double share =
        length > 0 ? std::clamp((offset.x * along.x + offset.y * along.y) / length, 0.0, 1.0) : 0;
    const Point gap{offset.x - share * along.x, offset.y - share * along.y};
    return gap.x * gap.x + gap.y * gap.y;
}

/// The vertices between two that are kept. `last` may be the ring's size, for its first.
struct Stretch {
    std::size_t first = 0;
    std::size_t last = 0;
    int depth = 0;
};

/// The vertex furthest from the stretch's chord, and the square of its distance. Of equals it is
/// the nearest to the middle, so that a comb is halved and not peeled.
std::pair<std::size_t, double> furthestIn(const Ring& ring, const Stretch& stretch) {
    const Point from = ring[stretch.first];
    const Point to = ring[stretch.last % ring.size()];
    const std::size_t middle = (stretch.first + stretch.last) / 2;
    std::pair furthest{stretch.first, 0.0};
    for (std::size_t at = stretch.first + 1; at < stretch.last; ++at) {
        const double distance = squaredDistance(ring[at], from, to);
        if (distance > furthest.second || (distance == furthest.second && at <= middle)) {
            furthest = {at, distance};
        }
    }
    return furthest;
}

} // namespace

std::vector<Part> traceForCenter(const SpanMask& pixels) {
    return Tracer(pixels).alongEdges();
}

std::vector<Ring> traceForOpenCv(const SpanMask& pixels) {
    return Tracer(pixels).throughCentres();
}

Ring simplified(const Ring& ring, double tolerance) {
    if (ring.size() <= 3) {
        return ring;
    }
    // Past this depth a stretch is halved, which bounds the time that a spiral takes.
    constexpr int deepest = 48;
    Ring kept;
    for (std::vector<Stretch> waiting{{0, ring.size()}}; !waiting.empty();) {
        const Stretch stretch = waiting.back();
        waiting.pop_back();
        const auto [furthest, distance] = furthestIn(ring, stretch);
        // The ring and its two halves are always split, which leaves it an area.
        if (distance > (stretch.depth < 2 ? 0 : tolerance * tolerance)) {
            const std::size_t cut =
                stretch.depth < deepest ? furthest : (stretch.first + stretch.last) / 2;
            waiting.push_back({cut, stretch.last, stretch.depth + 1});
            waiting.push_back({stretch.first, cut, stretch.depth + 1});
        } else {
            kept.push_back(ring[stretch.first]);
        }
    }
    return kept.size() >= 3 ? kept : ring;
}

std::vector<Part> simplified(std::vector<Part> parts, double tolerance) {
    for (Part& part : parts) {
        part.shape.reset();
        for (Ring& ring : part.rings) {
            ring = simplified(ring, tolerance);
        }
    }
    return parts;
}

} // namespace txs
