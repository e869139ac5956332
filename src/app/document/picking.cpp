#include "document/picking.hpp"

#include <cmath>

#include "document/shapes.hpp"

namespace txs::document {
namespace {

bool isNear(const Item& item, Point at, double reach) {
    const Rect& box = item.bounds;
    return item.shown() && at.x >= box.x - reach && at.x <= box.right() + reach &&
           at.y >= box.y - reach && at.y <= box.bottom() + reach;
}

/// Keeps the nearest of the points that `candidate` gives for each edge of one ring, and narrows
/// the reach.
template <typename Candidate>
void searchRing(const Ring& points, VertexRef vertex, Point at, double& reach,
                std::optional<VertexHit>& best, const Candidate& candidate) {
    for (vertex.index = 0; vertex.index < points.size(); ++vertex.index) {
        const Point point =
            candidate(points[vertex.index], points[(vertex.index + 1) % points.size()]);
        if (distance(point, at) <= reach) {
            reach = distance(point, at);
            best = VertexHit{vertex, point};
        }
    }
}

std::optional<VertexHit> pickOutline(const Item& item, Point at, double reach) {
    std::optional<VertexHit> best;
    const std::vector<Part>& parts = item.region->parts;
    for (std::size_t part = 0; isNear(item, at, reach) && part < parts.size(); ++part) {
        for (std::size_t ring = 0; ring < parts[part].rings.size(); ++ring) {
            searchRing(parts[part].rings[ring], {item.id, part, ring}, at, reach, best,
                       [&](Point start, Point end) { return nearestOnSegment(start, end, at); });
        }
    }
    return best;
}

std::optional<Shape> shapeAt(const Item& item, const VertexHit& hit) {
    return shapeOf(item.region->parts[hit.vertex.part]);
}

} // namespace

std::optional<VertexHit> pickHandle(const Item& item, Point at, double reach) {
    std::optional<VertexHit> best;
    const std::vector<Part>& parts = item.region->parts;
    for (std::size_t part = 0; isNear(item, at, reach) && part < parts.size(); ++part) {
        forEachHandleRing(parts[part], [&](std::size_t ring, const Ring& points) {
            searchRing(points, {item.id, part, ring}, at, reach, best,
                       [](Point start, Point) { return start; });
        });
    }
    return best;
}

std::optional<VertexHit> pickVertex(std::span<const Item> items, Point at, double reach,
                                    RegionId except) {
    std::optional<VertexHit> best;
    for (const Item& item : items) {
        const auto hit = item.id != except ? pickHandle(item, at, reach) : std::nullopt;
        if (hit && shapeAt(item, *hit).value_or(Shape{}).kind != Shape::Kind::Ellipse) {
            best = hit;
            reach = distance(hit->at, at);
        }
    }
    return best;
}

std::optional<VertexHit> pickEdge(const Item& item, Point at, double reach) {
    std::optional<VertexHit> hit = pickOutline(item, at, reach);
    if (!hit || shapeAt(item, *hit)) {
        return std::nullopt;
    }
    ++hit->vertex.index;
    return hit;
}

RegionId pickRegion(std::span<const Item> items, Point at, double reach) {
    const auto smallest = [&](const auto& counts) {
        const Item* best = nullptr;
        for (const Item& item : items) {
            if (isNear(item, at, reach) &&
                (best == nullptr || item.bounds.area() <= best->bounds.area()) && counts(item)) {
                best = &item;
            }
        }
        return best;
    };
    const Item* holder = smallest([&](const Item& item) { return contains(*item.region, at); });
    const Item* beside = smallest([&](const Item& item) {
        return (holder == nullptr || (item.bounds != holder->bounds &&
                                      intersect(item.bounds, holder->bounds) == item.bounds)) &&
               pickOutline(item, at, reach);
    });
    return beside != nullptr ? beside->id : holder != nullptr ? holder->id : 0;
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
