// Contrast-limited adaptive histogram equalisation on the CPU, with OpenCV's arithmetic.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/survey.hpp"
#include "core/thread_pool.hpp"
#include "cpu/step.hpp"

namespace txs::filters {

struct ClaheGrid {
    ClaheGrid(const ImageFormat& frame, int tilesOnASide, double clipLimit);

    /// One for each colour of each tile.
    [[nodiscard]] std::size_t tables() const {
        return static_cast<std::size_t>(tiles * tiles) *
               static_cast<std::size_t>(format.colorChannels());
    }
    /// The most that a bin keeps, in a tile with that many samples.
    [[nodiscard]] std::uint32_t limit(std::int64_t count) const;
    /// The tiles whose levels the pixels of an area are blended from.
    [[nodiscard]] Rect tilesAround(const Rect& area) const;

    ImageFormat format;
    int tiles;
    double clip;
    /// Tiles that pass the frame reflect it.
    Size tile;
    std::size_t bins;
};

/// Where a sample lies among the bins: (v * shrink + shift) * (bins - 1), rounded and clamped.
struct ClaheRange {
    float shrink = 1;
    float shift = 0;
};

class ClaheTables {
public:
    /// The pixels have the grid's format, or are its samples as f32, with NaN for those left out.
    ClaheTables(const ClaheGrid& grid, ImageView pixels, ThreadPool& pool);
    ClaheTables(const ClaheGrid& grid, const Survey& frame);

    void apply(const cpu::Patch& input, const Rect& area, MutableImageView output) const;

    [[nodiscard]] ClaheRange range() const { return range_; }
    /// By rows of tiles, then colours, then bins.
    [[nodiscard]] std::span<const std::uint16_t> levels() const {
        return levels_.samples<std::uint16_t>();
    }

private:
    /// With room for the levels. `extent` is asked only about floats.
    ClaheTables(const ClaheGrid& grid, const std::function<std::array<float, 2>()>& extent);
    /// Of finite samples: the least and 0, and the greatest size and 1.
    static std::array<float, 2> extentOf(ImageView floats);
    static std::array<float, 2> extentOf(const Survey& floats);
    /// Zeros, with room for `count` to work in.
    [[nodiscard]] std::vector<std::int32_t> emptyCounts() const;
    /// Adds one colour of an area to its bins, and its NaNs to the one after them.
    void count(ImageView pixels, const Rect& area, int color, std::int32_t* counts) const;
    /// The counts are those of a whole tile, and end as zeros.
    void makeLevels(int table, std::int32_t* counts);
    void gatherCells();

    /// A cell lies between the centres of four tiles, or of fewer at the frame's edge.
    [[nodiscard]] std::array<const std::uint16_t*, 4> around(int cellX, int cellY, int color) const;
    void applyToStrip(const cpu::Patch& input, const Rect& strip, MutableImageView output) const;

    ClaheGrid grid_;
    ClaheRange range_;
    Image levels_;
    /// For bytes, the four levels of each cell, colour and bin, so that one read finds them all.
    std::vector<std::uint32_t> cells_;
};

} // namespace txs::filters
