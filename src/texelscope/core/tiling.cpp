#include "core/tiling.hpp"

#include <cmath>

#include "core/arithmetic.hpp"

namespace txs {
namespace {

constexpr int columnsInStripe = 4;

} // namespace

Tiling::Tiling(Size frame, Size tile)
    : frame_(frame), tile_(tile), columns_(divideRoundingUp(frame.width, tile.width)),
      rows_(divideRoundingUp(frame.height, tile.height)) {}

Tiling Tiling::suiting(Size frame, Size block, int margin, std::uint64_t mostPixels, Size unit) {
    // Large enough that a tile's fixed costs vanish, and small enough for a core's cache.
    constexpr std::uint64_t usualPixels = 1 << 20;
    const auto pixels = static_cast<int>(std::clamp<std::uint64_t>(mostPixels / 4, 1, usualPixels));
    const Size step = unit.area() > 0 ? unit : block;
    const auto side = [&](int wanted, int multiple) {
        return std::max(1, std::max(wanted, 8 * margin) / multiple) * multiple;
    };
    const auto whole = [](int length, int multiple) {
        return divideRoundingUp(length, multiple) * multiple;
    };
    if (block.height >= frame.height && block.width < frame.width) {
        const int height = whole(frame.height, step.height);
        return {frame, {side(pixels / height, step.width), height}};
    }
    const int width = block.width >= frame.width
                          ? whole(frame.width, step.width)
                          : side(2 * static_cast<int>(std::sqrt(pixels)), step.width);
    return {frame, {width, side(pixels / width, step.height)}};
}

std::size_t Tiling::count() const {
    return static_cast<std::size_t>(Size{columns_, rows_}.area());
}

Rect Tiling::at(std::size_t index) const {
    const auto inStripe = static_cast<std::size_t>(Size{columnsInStripe, rows_}.area());
    const int first = static_cast<int>(index / inStripe) * columnsInStripe;
    const int columns = std::min(columnsInStripe, columns_ - first);
    const auto place = static_cast<int>(index % inStripe);
    return intersect({(first + place % columns) * tile_.width, place / columns * tile_.height,
                      tile_.width, tile_.height},
                     Rect::of(frame_));
}

std::vector<std::size_t> Tiling::over(const Rect& area) const {
    const Rect within = intersect(area, Rect::of(frame_));
    std::vector<std::size_t> tiles;
    for (int row = within.y / tile_.height;
         !within.empty() && row <= (within.bottom() - 1) / tile_.height; ++row) {
        for (int column = within.x / tile_.width; column <= (within.right() - 1) / tile_.width;
             ++column) {
            const int first = column - column % columnsInStripe;
            const std::int64_t columns = std::min(columnsInStripe, columns_ - first);
            tiles.push_back(static_cast<std::size_t>(Size{first, rows_}.area() + row * columns +
                                                     column - first));
        }
    }
    return tiles;
}

} // namespace txs
