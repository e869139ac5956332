#pragma once

#include <optional>
#include <span>

#include "document/document.hpp"

namespace txs::document {

// What lies under the pointer. `reach` is in image pixels, and hidden regions are never picked.

struct VertexHit {
    VertexRef vertex;
    Point at;
};

/// The item's nearest vertex, or handle of a shape, within reach.
std::optional<VertexHit> pickHandle(const Item& item, Point at, double reach);

/// Likewise among many. It passes over the region `except`, and over ellipses, whose handles are
/// not on their outline.
std::optional<VertexHit> pickVertex(std::span<const Item> items, Point at, double reach,
                                    RegionId except = 0);

/// The nearest point of an edge within reach, and the place that a vertex there would take.
/// A rectangle or an ellipse takes no vertex.
std::optional<VertexHit> pickEdge(const Item& item, Point at, double reach);

/// The smallest region that holds the point, or else 0. One whose outline is within reach counts
/// too, unless the point is in a neighbour of it.
RegionId pickRegion(std::span<const Item> items, Point at, double reach);

struct Snapping {
    bool pixels = true;
    bool vertices = true;
    bool operator==(const Snapping&) const = default;
};

/// Another region's vertex if one is within reach, or else the nearest whole pixel.
Point snap(std::span<const Item> items, Point at, double reach, Snapping snapping,
           RegionId except = 0);

} // namespace txs::document
