#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/recipe.hpp"
#include "core/region.hpp"

namespace txs::document {

/// Names a region for as long as the window is open, through edits and undo. Never 0.
using RegionId = std::uint64_t;

/// An edit replaces `region`, so a copy is cheap and an equal pointer means an equal region.
struct Item {
    RegionId id = 0;
    std::shared_ptr<const Region> region{};
    Rect bounds{};

    static Item of(RegionId id, Region region);
    /// 0xRRGGBB: the region's own colour, or one from the palette.
    [[nodiscard]] std::uint32_t color() const;
    bool operator==(const Item& other) const;
};

/// All that undo restores.
struct Document {
    Recipe recipe{};
    std::vector<Item> items{};

    [[nodiscard]] const Item* find(RegionId id) const;
    [[nodiscard]] std::vector<Region> regions() const;
    bool operator==(const Document&) const = default;
};

struct VertexRef {
    RegionId region = 0;
    std::size_t part = 0;
    std::size_t ring = 0;
    std::size_t index = 0;
    bool operator==(const VertexRef&) const = default;
};

/// Null if the document has no such vertex.
const Point* findVertex(const Document& document, const VertexRef& vertex);

} // namespace txs::document
