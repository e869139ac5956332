#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "document/editor.hpp"
#include "document/view.hpp"

namespace txs::document {

/// The regions in view that are too many and too small for outlines. They are drawn as rings, and
/// from further off as a shade that is as dense as they are.
struct Crowd {
    std::shared_ptr<const ItemIndex> index{};
    /// Those with this side, in the image's pixels, are no part of it.
    int leastSide = 0;
    /// In place of their own.
    std::optional<std::uint32_t> color{};
    bool operator==(const Crowd&) const = default;
};

/// What a view shows of the regions. Its cost follows the canvas's size, and not their number.
struct RegionsInView {
    /// In the order of their ids, and good until the next edit.
    std::vector<const Item*> outlined{};
    std::optional<Crowd> crowd{};
};

RegionsInView regionsInView(const Editor& editor, const View& view);

/// A box round all that the canvas shows, in the image's positions. It may leave the image.
Rect areaInView(const View& view);

/// The canvas's pixels as premultiplied 0xAARRGGBB, from the top.
void paintCrowd(const Crowd& crowd, const View& view, std::vector<std::uint32_t>& pixels);

} // namespace txs::document
