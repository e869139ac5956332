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

/// The nearest vertex within reach. The region `except` is passed over.
std::optional<VertexHit> pickVertex(std::span<const Item> items, Point at, double reach,
                                    RegionId except = 0);

/// The nearest point of an edge within reach, and the place that a vertex there would take.
std::optional<VertexHit> pickEdge(const Item& item, Point at, double reach);

/// The smallest region that holds the point or whose outline is within reach, or else 0.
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
