#include "document/document.hpp"

#include <array>

#include "document/shapes.hpp"

namespace txs::document {

std::uint32_t paletteColor(std::size_t shade) {
    // Light enough to read on the dark theme, with neighbours far apart in hue.
    constexpr std::array<std::uint32_t, 10> palette{0xffc233, 0x4cc9f0, 0xff6b8b, 0x6ee7a0,
                                                    0xb794ff, 0xff9147, 0x5c9dff, 0xd4e84f,
                                                    0xf57ae0, 0x3fd9c8};
    return palette[shade % palette.size()];
}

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
