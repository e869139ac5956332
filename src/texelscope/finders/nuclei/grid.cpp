#include "finders/nuclei/grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"

namespace txs::finders {
namespace {

std::pair<int, float> placeAmongCells(int pixel, int cell, int cells) {
    const float place = (static_cast<float>(pixel) + 0.5F) / static_cast<float>(cell) - 0.5F;
    const int first = std::clamp(static_cast<int>(place), 0, std::max(cells - 2, 0));
    return {first, place - static_cast<float>(first)};
}

} // namespace

Grid::Grid(Size frame, int cell, float value)
    : frame_(frame), cell_(cell),
      values_({divideRoundingUp(frame.width, cell), divideRoundingUp(frame.height, cell), 1,
               SampleType::F32}) {
    std::ranges::fill(values(), value);
}

Grid Grid::filtered(device::Device& host, const FilterStep& step) const {
    Grid result(frame_, cell_, 0);
    copyPixels(Plane(host, values_.view(), 0).filtered({step}).pixels(), result.values_.view());
    return result;
}

Grid::Rows::Rows(const Grid& grid)
    : grid_(grid), places_(static_cast<std::size_t>(grid.frame_.width)), upper_(places_.size()),
      lower_(places_.size()), between_(places_.size()) {
    for (std::size_t x = 0; x < places_.size(); ++x) {
        places_[x] = placeAmongCells(static_cast<int>(x), grid.cell_, grid.size().width);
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
    const auto [upperRow, share] = placeAmongCells(y, grid_.cell_, grid_.size().height);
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
