#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/metadata.hpp"
#include "core/object_spec.hpp"
#include "core/project.hpp"
#include "core/recipe.hpp"
#include "core/region.hpp"
#include "core/shared_regions.hpp"
#include "document/item_list.hpp"

namespace txs::document {

/// Where several files are open, the bits of an origin from here up hold its file's place.
inline constexpr unsigned fileShift = 48;

std::vector<Region> regionsOf(const ItemList& items);
/// The same, with no copies.
SharedRegions sharesOf(const ItemList& items);

/// What is made of the regions, or found besides them, and in which units.
struct Setup : RegionRecipe {
    /// In place of the files' own.
    std::optional<PixelSize> pixelSize{};
    bool operator==(const Setup&) const = default;
};

/// What is on screen.
struct Document {
    Recipe recipe{};
    ItemList items{};
    std::vector<Mark> marks{};
    Setup setup{};
    std::optional<SideB> sideB{};

    [[nodiscard]] const Item* find(RegionId id) const { return items.find(id); }
    [[nodiscard]] std::vector<Region> regions() const { return regionsOf(items); }
    /// Of the recipe, and then of side B.
    [[nodiscard]] FilterChain allSteps() const;
    bool operator==(const Document&) const = default;
};

/// In a rectangle or an ellipse, `index` counts its handles.
struct VertexRef {
    RegionId region = 0;
    std::size_t part = 0;
    std::size_t ring = 0;
    std::size_t index = 0;
    bool operator==(const VertexRef&) const = default;
};

std::optional<Point> findVertex(const Document& document, const VertexRef& vertex);

} // namespace txs::document
