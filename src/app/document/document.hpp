#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/metadata.hpp"
#include "core/object_spec.hpp"
#include "core/project.hpp"
#include "core/recipe.hpp"
#include "core/region.hpp"
#include "document/palette.hpp"

namespace txs::document {

/// Names a region for as long as the window is open, through edits and undo. Never 0.
using RegionId = std::uint64_t;

/// Where several files are open, the bits of an origin from here up hold its file's place.
inline constexpr unsigned fileShift = 48;

/// An edit replaces `region`, so a copy is cheap and an equal pointer means an equal region.
struct Item {
    RegionId id = 0;
    std::shared_ptr<const Region> region{};
    Rect bounds{};
    /// Its place in the palette.
    std::size_t shade = 0;
    /// It keeps to another plane or frame than the one on screen.
    bool away = false;
    /// Set where `region` is a track as it is on the frame on screen.
    std::shared_ptr<const Region> track{};

    /// With all of its frames, as it is stored.
    [[nodiscard]] const std::shared_ptr<const Region>& whole() const {
        return track ? track : region;
    }
    [[nodiscard]] bool shown() const { return region->visible && !away; }
    [[nodiscard]] std::uint32_t color() const {
        return region->color.value_or(paletteColor(shade));
    }
    bool operator==(const Item& other) const;
};

std::vector<Region> regionsOf(const std::vector<Item>& items);

/// What is made of the regions, or found besides them, and in which units.
struct Setup : RegionRecipe {
    /// In place of the files' own.
    std::optional<PixelSize> pixelSize{};
    bool operator==(const Setup&) const = default;
};

/// What is on screen.
struct Document {
    Recipe recipe{};
    std::vector<Item> items{};
    std::vector<Mark> marks{};
    Setup setup{};
    std::optional<SideB> sideB{};

    [[nodiscard]] const Item* find(RegionId id) const;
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
