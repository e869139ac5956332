#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/region.hpp"
#include "engine/figure/scale_bar.hpp"
#include "engine/figure/shading.hpp"

namespace txs::engine {

/// Of objects, and of regions and lines that have no colour of their own.
inline constexpr std::uint32_t plainOutlineColor = 0xffc233;

/// All of a figure but its channels.
struct FigureStyle {
    /// The part of the frame to show. With none, all of it.
    std::optional<Rect> crop{};
    /// In place of each region's own.
    std::optional<std::uint32_t> outlineColor{};
    /// In pixels, inside the region. 0 suits it to the figure's size.
    int outlineWidth = 0;
    /// It is drawn only where the pixel size is known.
    bool bar = true;
    /// With none, a round one within a quarter of the width.
    std::optional<double> barLength{};
    std::string barUnit{};
    std::uint32_t barColor = 0xffffff;
};

/// What a figure shows.
struct FigureSubject {
    ImageView pixels{};
    std::span<const Shading> shadings{};
    /// The last channel is opacity.
    bool alpha = false;
    std::span<const Region> regions{};
    std::span<const Mark> marks{};
    std::optional<PixelSize> pixelSize{};
};

/// RGB u8, with one pixel for each of the frame's. Hidden regions are left out. Throws Error if the
/// crop misses the frame, or the bar does not fit.
Image drawFigure(const FigureSubject& subject, const FigureStyle& style);

} // namespace txs::engine
