#include "io/regions/geojson/valid_polygons.hpp"

#include <algorithm>
#include <cmath>

namespace txs::io::region_io {
namespace {

/// In comparisons of two edges, or of an edge and a point.
constexpr std::int64_t mostValidityWork = 200'000'000;

struct RingEdge {
    Point from;
    Point to;
    std::size_t index;
    /// The index of the edge that follows it.
    std::size_t next;
    [[nodiscard]] double left() const { return std::min(from.x, to.x); }
    [[nodiscard]] double right() const { return std::max(from.x, to.x); }
};

/// -1 or 1 for a point on either side of the edge's line, and 0 for one too near to tell.
int sideOf(const RingEdge& edge, Point point) {
    const double a = (edge.to.x - edge.from.x) * (point.y - edge.from.y);
    const double b = (edge.to.y - edge.from.y) * (point.x - edge.from.x);
    const double doubt = 1e-12 * (std::abs(a) + std::abs(b));
    return a - b > doubt ? 1 : b - a > doubt ? -1 : 0;
}

bool doublesBack(const RingEdge& first, const RingEdge& second) {
    return sideOf(first, second.to) == 0 &&
           (first.to.x - first.from.x) * (second.to.x - second.from.x) +
                   (first.to.y - first.from.y) * (second.to.y - second.from.y) <
               0;
}

/// Their ranges of x overlap.
bool edgesClash(const RingEdge& a, const RingEdge& b) {
    if (a.next == b.index || b.next == a.index) {
        return a.next == b.index ? doublesBack(a, b) : doublesBack(b, a);
    }
    return std::max(a.from.y, a.to.y) >= std::min(b.from.y, b.to.y) &&
           std::max(b.from.y, b.to.y) >= std::min(a.from.y, a.to.y) &&
           sideOf(a, b.from) * sideOf(a, b.to) <= 0 && sideOf(b, a.from) * sideOf(b, a.to) <= 0;
}

bool areSimpleAndApart(const std::vector<Part>& parts, std::int64_t& work) {
    std::vector<RingEdge> edges;
    for (const Part& part : parts) {
        for (const Ring& ring : part.rings) {
            const std::size_t first = edges.size();
            for (std::size_t at = 0; at < ring.size(); ++at) {
                if (const Point to = ring[(at + 1) % ring.size()]; to != ring[at]) {
                    edges.push_back({ring[at], to, edges.size(), edges.size() + 1});
                }
            }
            if (edges.size() < first + 3) {
                return false;
            }
            edges.back().next = first;
        }
    }
    std::sort(edges.begin(), edges.end(),
              [](const RingEdge& a, const RingEdge& b) { return a.left() < b.left(); });
    for (auto a = edges.begin(); a != edges.end(); ++a) {
        for (auto b = a + 1; b != edges.end() && b->left() <= a->right(); ++b) {
            if (--work < 0 || edgesClash(*a, *b)) {
                return false;
            }
        }
    }
    return true;
}

bool encloses(const Ring& ring, Point point, std::int64_t& work) {
    work -= static_cast<std::int64_t>(ring.size());
    bool inside = false;
    Point a = ring.back();
    for (const Point& b : ring) {
        inside ^= (a.y > point.y) != (b.y > point.y) &&
                  point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y);
        a = b;
    }
    return inside;
}

} // namespace

bool areValidPolygons(const std::vector<Part>& parts) {
    std::int64_t work = mostValidityWork;
    if (std::any_of(parts.begin(), parts.end(),
                    [](const Part& part) { return part.bitmap || part.rings.empty(); }) ||
        !areSimpleAndApart(parts, work)) {
        return false;
    }
    // Rings that do not meet are nested as any one of their vertices is.
    for (const Part& part : parts) {
        for (const Ring& ring : part.rings) {
            const bool shell = &ring == part.rings.data();
            for (const Part& other : parts) {
                bool inside = false;
                for (const Ring& around : other.rings) {
                    const bool enclosed = &around != &ring && encloses(around, ring[0], work);
                    if (&other == &part && enclosed != (!shell && &around == other.rings.data())) {
                        return false;
                    }
                    inside ^= enclosed;
                }
                if (work < 0 || (&other != &part && inside)) {
                    return false;
                }
            }
        }
    }
    return true;
}

} // namespace txs::io::region_io
