#include "document/picking.hpp"

#include <cmath>

#include "document/shapes.hpp"

namespace txs::document {
namespace {

bool isNear(const Item& item, Point at, double reach) {
    const Rect& box = item.bounds;
    return item.region->visible && at.x >= box.x - reach && at.x <= box.right() + reach &&
           at.y >= box.y - reach && at.y <= box.bottom() + reach;
}

/// Keeps the nearest of the points that `candidate` gives for each edge, and narrows the reach.
template <typename Candidate>
void searchEdges(const Item& item, Point at, double& reach, std::optional<VertexHit>& best,
                 const Candidate& candidate) {
    const std::vector<Part>& parts = item.region->parts;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        for (std::size_t ring = 0; ring < parts[part].rings.size(); ++ring) {
            const Ring& points = parts[part].rings[ring];
            for (std::size_t i = 0; i < points.size(); ++i) {
                const Point point = candidate(points[i], points[(i + 1) % points.size()]);
                if (distance(point, at) <= reach) {
                    reach = distance(point, at);
                    best = VertexHit{{item.id, part, ring, i}, point};
                }
            }
        }
    }
}

} // namespace

std::optional<VertexHit> pickVertex(std::span<const Item> items, Point at, double reach,
                                    RegionId except) {
    std::optional<VertexHit> best;
    for (const Item& item : items) {
        if (item.id != except && isNear(item, at, reach)) {
            searchEdges(item, at, reach, best, [](Point start, Point) { return start; });
        }
    }
    return best;
}

std::optional<VertexHit> pickEdge(const Item& item, Point at, double reach) {
    std::optional<VertexHit> best;
    if (isNear(item, at, reach)) {
        searchEdges(item, at, reach, best,
                    [&](Point start, Point end) { return nearestOnSegment(start, end, at); });
    }
    if (best) {
        ++best->vertex.index;
    }
    return best;
}

RegionId pickRegion(std::span<const Item> items, Point at, double reach) {
    const Item* best = nullptr;
    for (const Item& item : items) {
        if (isNear(item, at, reach) &&
            (best == nullptr || item.bounds.area() <= best->bounds.area()) &&
            (contains(*item.region, at) || pickEdge(item, at, reach))) {
            best = &item;
        }
    }
    return best != nullptr ? best->id : 0;
}

Point snap(std::span<const Item> items, Point at, double reach, Snapping snapping,
           RegionId except) {
    if (snapping.vertices) {
        if (const auto hit = pickVertex(items, at, reach, except)) {
            return hit->at;
        }
    }
    // Hundredths are finer than any pointer, and keep saved files readable. Adding 0 mends -0.
    const double steps = snapping.pixels ? 1 : 100;
    return withinLimits(
        {std::round(at.x * steps) / steps + 0.0, std::round(at.y * steps) / steps + 0.0});
}

} // namespace txs::document
