#pragma once

#include <span>
#include <vector>

#include "finders/patch.hpp"

namespace txs::finders {

/// One float for each square cell of a part of a frame, for what changes slowly across it. Cells
/// are counted from the frame's corner, and rows from the grid's own.
class Grid {
public:
    /// Zeros, for those cells.
    Grid(const Rect& cells, int cell);
    /// The cells that those pixels lie in.
    static Rect cellsOver(const Rect& pixels, int cell);

    [[nodiscard]] const Rect& cells() const { return cells_; }
    [[nodiscard]] Size size() const { return cells_.size(); }
    [[nodiscard]] std::span<float> values() { return values_.samples<float>(); }
    [[nodiscard]] std::span<const float> values() const { return values_.samples<float>(); }
    [[nodiscard]] float* row(int y) {
        return first_ + static_cast<std::ptrdiff_t>(y) * cells_.width;
    }
    [[nodiscard]] const float* row(int y) const {
        return first_ + static_cast<std::ptrdiff_t>(y) * cells_.width;
    }

    /// Takes the cells that the other has too.
    void copyFrom(const Grid& other);
    /// The step's lengths are in cells.
    [[nodiscard]] Grid filtered(device::Device& host, const FilterStep& step) const;

    /// Calls `take(y, values)` for each row of an area, with a value for each of its pixels that is
    /// interpolated between the centres of the cells, and carried on past the outermost.
    template <typename Take> void eachRowOf(const Rect& area, const Take& take) const {
        Rows rows(*this, area);
        for (int y = area.y; y < area.bottom(); ++y) {
            take(y, rows.at(y));
        }
    }

private:
    class Rows {
    public:
        Rows(const Grid& grid, const Rect& area);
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

    Rect cells_;
    int cell_;
    Image values_;
    float* first_ = values_.view().row<float>(0);
};

} // namespace txs::finders
