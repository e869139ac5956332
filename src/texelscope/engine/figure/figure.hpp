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
    /// So many pixels each way for one of the frame's. 0 is 1, unless lettering needs more room.
    int zoom = 0;
    /// Each channel has a panel with its name, and a last one has them all.
    bool panels = false;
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
    /// They name the panels. There may be none.
    std::span<const ChannelLabel> labels{};
};

/// Where a figure's pixels come from.
struct FigureLayout {
    /// Of the frame.
    Rect area{};
    int zoom = 1;
    int panels = 1;
    int columns = 1;
    /// Between panels.
    int gap = 0;

    /// For a frame of which so many channels are shown. Throws Error if the crop misses the frame,
    /// or the figure would pass the limit of pixels.
    FigureLayout(Size frame, std::size_t channels, const std::optional<PixelSize>& pixel,
                 const FigureStyle& style);

    [[nodiscard]] Rect panel(int index) const;
    [[nodiscard]] Size size() const;
    /// What still holds of the frame's.
    [[nodiscard]] Metadata describe(Metadata frame) const;
};

/// RGB u8. Hidden regions are left out. Throws Error as FigureLayout does, and if the bar does not
/// fit.
Image drawFigure(const FigureSubject& subject, const FigureStyle& style);

} // namespace txs::engine
