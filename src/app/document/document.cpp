#include "document/document.hpp"

#include <array>

namespace txs::document {

Item Item::of(RegionId id, Region region) {
    const Rect bounds = pixelBounds(region);
    return {id, std::make_shared<const Region>(std::move(region)), bounds};
}

std::uint32_t Item::color() const {
    // Light enough to read on the dark theme, with neighbours far apart in hue.
    constexpr std::array<std::uint32_t, 10> palette{0xffc233, 0x4cc9f0, 0xff6b8b, 0x6ee7a0,
                                                    0xb794ff, 0xff9147, 0x5c9dff, 0xd4e84f,
                                                    0xf57ae0, 0x3fd9c8};
    return region->color.value_or(palette[(id - 1) % palette.size()]);
}

bool Item::operator==(const Item& other) const {
    return id == other.id && (region == other.region || *region == *other.region);
}

const Item* Document::find(RegionId id) const {
    // Ids only grow, and regions are never reordered.
    const auto found = std::lower_bound(items.begin(), items.end(), id,
                                        [](const Item& item, RegionId to) { return item.id < to; });
    return found != items.end() && found->id == id ? &*found : nullptr;
}

std::vector<Region> Document::regions() const {
    std::vector<Region> result;
    result.reserve(items.size());
    for (const Item& item : items) {
        result.push_back(*item.region);
    }
    return result;
}

const Point* findVertex(const Document& document, const VertexRef& vertex) {
    const Item* item = document.find(vertex.region);
    if (item == nullptr || vertex.part >= item->region->parts.size()) {
        return nullptr;
    }
    const std::vector<Ring>& rings = item->region->parts[vertex.part].rings;
    const bool exists = vertex.ring < rings.size() && vertex.index < rings[vertex.ring].size();
    return exists ? &rings[vertex.ring][vertex.index] : nullptr;
}

} // namespace txs::document
