#include "document/document.hpp"

#include "document/shapes.hpp"

namespace txs::document {

bool Item::operator==(const Item& other) const {
    return id == other.id && (whole() == other.whole() || *whole() == *other.whole());
}

const Item* Document::find(RegionId id) const {
    // Ids only grow, and regions are never reordered.
    const auto found = std::lower_bound(items.begin(), items.end(), id,
                                        [](const Item& item, RegionId to) { return item.id < to; });
    return found != items.end() && found->id == id ? &*found : nullptr;
}

FilterChain Document::allSteps() const {
    FilterChain steps = recipe.chain;
    if (sideB) {
        steps.insert(steps.end(), sideB->chain.begin(), sideB->chain.end());
    }
    return steps;
}

std::vector<Region> regionsOf(const std::vector<Item>& items) {
    std::vector<Region> result;
    result.reserve(items.size());
    for (const Item& item : items) {
        result.push_back(*item.whole());
    }
    return result;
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
