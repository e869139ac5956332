#include "document/document.hpp"

#include "document/shapes.hpp"

namespace txs::document {

FilterChain Document::allSteps() const {
    FilterChain steps = recipe.chain;
    if (sideB) {
        steps.insert(steps.end(), sideB->chain.begin(), sideB->chain.end());
    }
    return steps;
}

std::vector<Region> regionsOf(const ItemList& items) {
    std::vector<Region> result;
    result.reserve(items.size());
    for (const Item& item : items) {
        result.push_back(*item.whole());
    }
    return result;
}

SharedRegions sharesOf(const ItemList& items) {
    SharedRegions shares;
    shares.reserve(items.size());
    for (const Item& item : items) {
        shares.push_back(item.whole());
    }
    return shares;
}

std::optional<Point> findVertex(const Document& document, const VertexRef& vertex) {
    const Item* item = document.find(vertex.region);
    if (item == nullptr || vertex.part >= item->region->parts.size()) {
        return std::nullopt;
    }
    std::optional<Point> found;
    forEachHandleRing(item->region->parts[vertex.part], [&](std::size_t ring, const Ring& points) {
        if (ring == vertex.ring && vertex.index < points.size()) {
            found = points[vertex.index];
        }
    });
    return found;
}

} // namespace txs::document
