#include "finders/nuclei/grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"

namespace txs::finders {
namespace {

/// The place is worked out in the frame, so that its rounding does not depend on `first`.
std::pair<int, float> placeAmongCells(int pixel, int cell, int first, int cells) {
    const float place = (static_cast<float>(pixel) + 0.5F) / static_cast<float>(cell) - 0.5F;
    const int before = std::clamp(static_cast<int>(place), first, first + std::max(cells - 2, 0));
    return {before - first, place - static_cast<float>(before)};
}

} // namespace

Grid::Grid(const Rect& cells, int cell)
    : cells_(cells), cell_(cell),
      values_(Image::zeros({cells.width, cells.height, 1, SampleType::F32})) {}

Rect Grid::cellsOver(const Rect& pixels, int cell) {
    return Rect::between(pixels.x / cell, pixels.y / cell, divideRoundingUp(pixels.right(), cell),
                         divideRoundingUp(pixels.bottom(), cell));
}

void Grid::copyFrom(const Grid& other) {
    const Rect both = intersect(cells_, other.cells_);
    copyPixels(other.values_.view().crop(both.moved(-other.cells_.x, -other.cells_.y)),
               values_.view().crop(both.moved(-cells_.x, -cells_.y)));
}

Grid Grid::filtered(device::Device& host, const FilterStep& step) const {
    Grid result(cells_, cell_);
    copyPixels(Patch{cells_, values_.view()}.filtered(host, step).pixels, result.values_.view());
    return result;
}

Grid::Rows::Rows(const Grid& grid, const Rect& area)
    : grid_(grid), places_(static_cast<std::size_t>(area.width)), upper_(places_.size()),
      lower_(places_.size()), between_(places_.size()) {
    for (std::size_t x = 0; x < places_.size(); ++x) {
        places_[x] = placeAmongCells(area.x + static_cast<int>(x), grid.cell_, grid.cells_.x,
                                     grid.cells_.width);
    }
}

void Grid::Rows::widen(int gridRow, std::vector<float>& into) const {
    const float* cells = grid_.row(std::min(gridRow, grid_.size().height - 1));
    const int next = grid_.size().width > 1 ? 1 : 0;
    for (std::size_t x = 0; x < places_.size(); ++x) {
        const auto [left, share] = places_[x];
        into[x] = cells[left] + share * (cells[left + next] - cells[left]);
    }
}

const float* Grid::Rows::at(int y) {
    const auto [upperRow, share] =
        placeAmongCells(y, grid_.cell_, grid_.cells_.y, grid_.cells_.height);
    if (upperRow != upperRow_) {
        upperRow == upperRow_ + 1 ? upper_.swap(lower_) : widen(upperRow, upper_);
        widen(upperRow + 1, lower_);
        upperRow_ = upperRow;
    }
    for (std::size_t x = 0; x < between_.size(); ++x) {
        between_[x] = upper_[x] + share * (lower_[x] - upper_[x]);
    }
    return between_.data();
}

} // namespace txs::finders
