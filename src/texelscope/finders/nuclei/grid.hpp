#pragma once

#include <span>
#include <vector>

#include "finders/plane.hpp"

namespace txs::finders {

/// One float for each square cell of a frame, for what changes slowly across it.
class Grid {
public:
    Grid(Size frame, int cell, float value);

    [[nodiscard]] int cell() const { return cell_; }
    [[nodiscard]] Size size() const { return values_.format().size(); }
    [[nodiscard]] std::span<float> values() { return values_.samples<float>(); }
    [[nodiscard]] std::span<const float> values() const { return values_.samples<float>(); }
    [[nodiscard]] float* row(int y) { return first_ + static_cast<std::ptrdiff_t>(y) * width_; }
    [[nodiscard]] const float* row(int y) const {
        return first_ + static_cast<std::ptrdiff_t>(y) * width_;
    }

    /// The step's lengths are in cells.
    [[nodiscard]] Grid filtered(device::Device& host, const FilterStep& step) const;

    /// Calls `take(y, values)` for each row of the frame, with a value for each of its pixels that
    /// is interpolated between the centres of the cells, and carried on past the outermost.
    template <typename Take> void eachFrameRow(const Take& take) const {
        Rows rows(*this);
        for (int y = 0; y < frame_.height; ++y) {
            take(y, rows.at(y));
        }
    }

private:
    class Rows {
    public:
        explicit Rows(const Grid& grid);
        /// In rising order.
        const float* at(int y);

    private:
        void widen(int gridRow, std::vector<float>& into) const;

        const Grid& grid_;
        /// For each pixel of a row: the cell at its left, and its way to the next.
        std::vector<std::pair<int, float>> places_;
        int upperRow_ = -2;
        std::vector<float> upper_;
        std::vector<float> lower_;
        std::vector<float> between_;
    };

    Size frame_;
    int cell_;
    Image values_;
    float* first_ = values_.view().row<float>(0);
    int width_ = values_.format().width;
};

} // namespace txs::finders
