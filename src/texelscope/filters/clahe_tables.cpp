#include "filters/clahe_tables.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "cpu/dispatch.hpp"
#include "cpu/paint_kernels.hpp"
#define HWY_TARGET_INCLUDE "filters/clahe_tables.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

std::array<float, 2> extentOfFloats(ImageView floats) {
    const ImageFormat& format = floats.format;
    const std::size_t samples = format.rowBytes() / sizeof(float);
    Floats least = all(0.0F);
    Floats most = all(1.0F);
    for (int y = 0; y < format.height; ++y) {
        for (std::size_t i = 0; i < samples; i += lanes<float>) {
            const float* from = floats.row<float>(y) + i;
            Floats value = i + lanes<float> <= samples ? load(from) : loadFirst(from, samples - i);
            value = hn::IfThenElseZero(hn::IsFinite(value), value);
            if (format.hasAlpha()) {
                value = hn::IfThenZeroElse(alphaLanes<float>(format), value);
            }
            least = hn::Min(least, value);
            most = hn::Max(most, hn::Abs(value));
        }
    }
    return {hn::GetLane(hn::MinOfLanes(Tag<float>(), least)),
            hn::GetLane(hn::MaxOfLanes(Tag<float>(), most))};
}

/// NaN gets the bin after the last.
void binsOfFloats(const float* row, std::size_t samples, filters::ClaheRange range, float last,
                  std::uint32_t* bins) {
    forEachBlock<lanes<float>>(samples, [=](std::size_t i) HWY_ATTR {
        const Floats value = load(row + i);
        const Floats place = (value * all(range.shrink) + all(range.shift)) * all(last);
        const Floats bin = hn::IfThenElse(hn::IsNaN(value), all(last + 1),
                                          hn::Min(hn::Max(place, all(0.0F)), all(last)));
        store(as<std::uint32_t>(nearest(bin)), bins + i);
    });
}

/// What the limit cuts off is spread evenly over the bins. The counts end as zeros.
void equalize(std::int32_t* counts, std::size_t bins, std::int32_t total, std::int32_t limit,
              std::uint16_t* levels) {
    using Count = std::int32_t;
    Vec<Count> kept = all(0);
    for (std::size_t i = 0; i < bins; i += lanes<Count>) {
        const Vec<Count> count = hn::Min(load(counts + i), all(limit));
        store(count, counts + i);
        kept = kept + count;
    }
    const auto cut =
        static_cast<std::size_t>(total - hn::GetLane(hn::SumOfLanes(Tag<Count>(), kept)));
    for (std::size_t rest = cut % bins, nth = 0; nth < rest; ++nth) {
        ++counts[nth * (bins / rest)];
    }
    Count sum = 0;
    for (std::size_t i = 0; i < bins; i += 4) {
        HWY_UNROLL(4)
        for (std::size_t k = i; k < i + 4; ++k) {
            counts[k] = sum += counts[k];
        }
    }
    const auto share = static_cast<Count>(cut / bins);
    const Floats scale = all(static_cast<float>(bins - 1) / static_cast<float>(total));
    Vec<Count> shares = hn::Iota(Tag<Count>(), 1) * all(share);
    for (std::size_t i = 0; i < bins; i += lanes<Count>) {
        storeFloats(hn::ConvertTo(Tag<float>(), load(counts + i) + shares) * scale, levels + i);
        store(all(0), counts + i);
        shares = shares + all(share * static_cast<Count>(lanes<Count>));
    }
}

/// `corners` has each sample's four levels: as the bytes of a word or, if they are wider, as two
/// words a line apart.
template <typename T>
void blendCorners(const std::uint32_t* corners, std::size_t line, const float* rights, float lower,
                  const std::byte* input, std::size_t samples, std::byte* output) {
    forEachBlock<lanes<float>>(samples, [=](std::size_t i) HWY_ATTR {
        const Floats right = load(rights + i);
        const Floats left = all(1.0F) - right;
        const auto between = [=](Vec<std::int32_t> first, Vec<std::int32_t> second) HWY_ATTR {
            return hn::ConvertTo(Tag<float>(), first) * left +
                   hn::ConvertTo(Tag<float>(), second) * right;
        };
        Floats top;
        Floats bottom;
        if constexpr (sizeof(T) == 1) {
            const Vec<T> four = as<T>(load(corners + i));
            top = between(takeSlot<T, 0>(four), takeSlot<T, 1>(four));
            bottom = between(takeSlot<T, 2>(four), takeSlot<T, 3>(four));
        } else {
            using Level = std::uint16_t;
            const Vec<Level> above = as<Level>(load(corners + i));
            const Vec<Level> below = as<Level>(load(corners + line + i));
            top = between(takeSlot<Level, 0>(above), takeSlot<Level, 1>(above));
            bottom = between(takeSlot<Level, 0>(below), takeSlot<Level, 1>(below));
        }
        Floats value = top * all(1 - lower) + bottom * all(lower);
        if constexpr (isFloat<T>) {
            const Floats own = load(reinterpret_cast<const float*>(input) + i);
            value = hn::IfThenElse(hn::IsNaN(own), own, value / all(65535.0F));
        }
        storeFloats(value, reinterpret_cast<T*>(output) + i);
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

/// From 0 to 1, or else to the power of two that holds every sample, and as far below 0 if any is.
ClaheRange rangeOfFloats(const std::array<float, 2>& extent) {
    const auto [least, most] = extent;
    const int exponent = std::min(std::ilogb(std::nextafter(most, 0.0F)) + 1, 125);
    return {std::ldexp(least < 0 ? 0.5F : 1.0F, -exponent), least < 0 ? 0.5F : 0};
}

/// From one of the tables that bytes take turns among to the next.
constexpr std::size_t byteWay = 256 + 16;

/// Samples take turns among `ways` tables, so that a run of one value does not wait for itself.
template <typename T>
void countBins(const T* bins, std::size_t pixels, std::size_t channels, std::size_t way,
               std::int32_t* counts) {
    std::size_t x = 0;
    for (; x + 4 <= pixels; x += 4, bins += 4 * channels) {
        ++counts[bins[0]];
        ++counts[way + bins[channels]];
        ++counts[2 * way + bins[2 * channels]];
        ++counts[3 * way + bins[3 * channels]];
    }
    for (; x < pixels; ++x, bins += channels) {
        ++counts[*bins];
    }
}

template <typename T>
void gatherWide(const T* bins, std::size_t first, std::size_t end, std::size_t step,
                std::array<const std::uint16_t*, 4> tables, std::uint32_t* above,
                std::uint32_t* below) {
    for (std::size_t i = first; i < end; i += step) {
        const auto bin = static_cast<std::uint16_t>(bins[i]);
        above[i] = tables[0][bin] | std::uint32_t{tables[1][bin]} << 16;
        below[i] = tables[2][bin] | std::uint32_t{tables[3][bin]} << 16;
    }
}

void gatherBytes(const std::uint8_t* bins, std::size_t first, std::size_t end, std::size_t step,
                 const std::uint32_t* table, std::uint32_t* corners) {
    HWY_UNROLL(8)
    for (std::size_t i = first; i < end; i += step) {
        corners[i] = table[bins[i]];
    }
}

/// The cell that a pixel is in, and how far across it. Cell 0 starts half a tile before the frame.
std::pair<int, float> cellOf(int position, int tile) {
    const int halves = 2 * position + tile;
    return {halves / (2 * tile),
            static_cast<float>(halves % (2 * tile)) / static_cast<float>(2 * tile)};
}

int endOfCell(int cell, int tile) {
    return cell * tile + (tile + 1) / 2;
}

} // namespace

// Where either side does not divide, OpenCV lengthens both.
ClaheGrid::ClaheGrid(const ImageFormat& frame, int tilesOnASide, double clipLimit)
    : format(frame), tiles(tilesOnASide),
      clip(clipLimit), tile{frame.width / tiles, frame.height / tiles},
      bins(frame.type == SampleType::U8 ? 256 : 65536) {
    if (frame.width % tiles != 0 || frame.height % tiles != 0) {
        tile = {tile.width + 1, tile.height + 1};
    }
}

std::uint32_t ClaheGrid::limit(std::int64_t count) const {
    const auto all = static_cast<double>(count);
    return static_cast<std::uint32_t>(
        clip > 0 ? std::max(std::min(clip * all / static_cast<double>(bins), all), 1.0) : all);
}

Rect ClaheGrid::tilesAround(const Rect& area) const {
    return intersect(Rect::between(cellOf(area.x, tile.width).first - 1,
                                   cellOf(area.y, tile.height).first - 1,
                                   cellOf(area.right() - 1, tile.width).first + 1,
                                   cellOf(area.bottom() - 1, tile.height).first + 1),
                     {0, 0, tiles, tiles});
}

ClaheTables::ClaheTables(const ClaheGrid& grid, const std::function<std::array<float, 2>()>& extent)
    : grid_(grid), range_(grid.format.type == SampleType::F32
                              ? rangeOfFloats(extent())
                              : ClaheRange{static_cast<float>(1 / fullScale(grid.format.type))}),
      levels_({static_cast<int>(grid.bins), static_cast<int>(grid.tables()), 1, SampleType::U16}) {}

ClaheTables::ClaheTables(const ClaheGrid& grid, ImageView pixels, ThreadPool& pool)
    : ClaheTables(grid, [&] { return extentOf(pixels); }) {
    const int colors = grid.format.colorChannels();
    pool.forEach(static_cast<std::size_t>(grid.tiles), [&](std::size_t tileRow) {
        std::vector<std::int32_t> counts = emptyCounts();
        const int y = static_cast<int>(tileRow);
        for (int index = 0; index < grid.tiles * colors; ++index) {
            count(pixels,
                  Rect::of(grid.tile).moved(index / colors * grid.tile.width, y * grid.tile.height),
                  index % colors, counts.data());
            makeLevels(y * grid.tiles * colors + index, counts.data());
        }
    });
    gatherCells();
}

std::array<float, 2> ClaheTables::extentOf(ImageView floats) {
    return TXS_DISPATCH(extentOfFloats)(floats);
}

std::vector<std::int32_t> ClaheTables::emptyCounts() const {
    return std::vector<std::int32_t>(std::max(4 * byteWay, grid_.bins + 1));
}

void ClaheTables::count(ImageView pixels, const Rect& area, int color, std::int32_t* counts) const {
    const auto channels = static_cast<std::size_t>(grid_.format.channels);
    const std::size_t way = pixels.format.type == SampleType::U8 ? byteWay : 0;
    const cpu::PaddedRows rows(cpu::Patch::of(pixels), area, 0);
    const cpu::Lines bins(1, rows.samples() * sizeof(std::uint32_t));
    const auto countRow = [&](const auto* row) {
        countBins(row + color, static_cast<std::size_t>(area.width), channels, way, counts);
    };
    for (int y = area.y; y < area.bottom(); ++y) {
        const std::byte* row = rows.row(y);
        rows.prefetch(y + 3);
        if (pixels.format.type == SampleType::U8) {
            countRow(reinterpret_cast<const std::uint8_t*>(row));
        } else if (pixels.format.type == SampleType::U16) {
            countRow(reinterpret_cast<const std::uint16_t*>(row));
        } else {
            TXS_DISPATCH(binsOfFloats)
            (reinterpret_cast<const float*>(row), rows.samples(), range_,
             static_cast<float>(grid_.bins - 1), bins.at<std::uint32_t>());
            countRow(bins.at<std::uint32_t>());
        }
    }
    for (std::size_t bin = 0; way > 0 && bin < grid_.bins; ++bin) {
        counts[bin] += std::exchange(counts[way + bin], 0) +
                       std::exchange(counts[2 * way + bin], 0) +
                       std::exchange(counts[3 * way + bin], 0);
    }
}

void ClaheTables::makeLevels(int table, std::int32_t* counts) {
    const auto total =
        static_cast<std::int32_t>(grid_.tile.area()) - std::exchange(counts[grid_.bins], 0);
    auto* levels = levels_.view().row<std::uint16_t>(table);
    if (total == 0) {
        std::iota(levels, levels + grid_.bins, std::uint16_t{0});
    } else {
        TXS_DISPATCH(equalize)
        (counts, grid_.bins, total, static_cast<std::int32_t>(grid_.limit(total)), levels);
    }
}

void ClaheTables::gatherCells() {
    if (grid_.format.type != SampleType::U8) {
        return;
    }
    const int colors = grid_.format.colorChannels();
    const int side = grid_.tiles + 1;
    cells_.resize(static_cast<std::size_t>(side * side * colors) * grid_.bins);
    std::uint32_t* cell = cells_.data();
    for (int index = 0; index < side * side * colors; ++index) {
        const auto four = around(index / colors % side, index / colors / side, index % colors);
        for (std::size_t bin = 0; bin < 256; ++bin) {
            *cell++ = four[0][bin] | std::uint32_t{four[1][bin]} << 8 |
                      std::uint32_t{four[2][bin]} << 16 | std::uint32_t{four[3][bin]} << 24;
        }
    }
}

std::array<const std::uint16_t*, 4> ClaheTables::around(int cellX, int cellY, int color) const {
    const auto at = [&](int x, int y) {
        const int tile =
            std::clamp(y, 0, grid_.tiles - 1) * grid_.tiles + std::clamp(x, 0, grid_.tiles - 1);
        return levels_.view().row<std::uint16_t>(tile * grid_.format.colorChannels() + color);
    };
    return {at(cellX - 1, cellY - 1), at(cellX, cellY - 1), at(cellX - 1, cellY), at(cellX, cellY)};
}

void ClaheTables::apply(const cpu::Patch& input, const Rect& area, MutableImageView output) const {
    // The four wide tables of one cell fill the second cache.
    const int width = cells_.empty() ? std::max(grid_.tile.width, 64) : 4096;
    for (int x = area.x; x < area.right();) {
        const int end = std::min(endOfCell(cellOf(x, width).first, width), area.right());
        const Rect part{x, area.y, (cells_.empty() ? end : area.right()) - x, area.height};
        cpu::forEachStrip(
            part, output.crop(part.moved(-area.x, -area.y)), width,
            [&](const Rect& strip, MutableImageView into) { applyToStrip(input, strip, into); });
        x = part.right();
    }
}

void ClaheTables::applyToStrip(const cpu::Patch& input, const Rect& strip,
                               MutableImageView output) const {
    const ImageFormat& format = output.format;
    const auto channels = static_cast<std::size_t>(format.channels);
    const int colors = format.colorChannels();
    const cpu::PaddedRows rows(input, strip, 0);
    const cpu::Lines lines(4, rows.samples() * sizeof(float));
    auto* above = lines.at<std::uint32_t>(0);
    auto* below = lines.at<std::uint32_t>(1);
    auto* bins = lines.at<std::uint32_t>(2);
    auto* rights = lines.at<float>(3);
    const auto sampleAtColumn = [&](int x) {
        return static_cast<std::size_t>(x - strip.x) * channels;
    };
    for (int x = strip.x; x < strip.right(); ++x) {
        std::fill_n(rights + sampleAtColumn(x), channels, cellOf(x, grid_.tile.width).second);
    }
    const int firstCell = cellOf(strip.x, grid_.tile.width).first;
    const auto blend = TXS_DISPATCH_FOR(format.type, blendCorners);
    for (int y = strip.y; y < strip.bottom(); ++y) {
        const auto [cellY, lower] = cellOf(y, grid_.tile.height);
        const std::byte* row = rows.row(y);
        if (cells_.empty()) {
            rows.prefetch(y + 2);
        }
        if (format.type == SampleType::F32) {
            TXS_DISPATCH(binsOfFloats)
            (reinterpret_cast<const float*>(row), rows.samples(), range_, 65535, bins);
        }
        for (int x = strip.x, cellX = firstCell; x < strip.right(); ++cellX) {
            const int right = std::min(endOfCell(cellX, grid_.tile.width), strip.right());
            const std::size_t end = sampleAtColumn(right);
            for (int color = 0; color < colors; ++color) {
                const std::size_t first = sampleAtColumn(x) + static_cast<std::size_t>(color);
                if (format.type == SampleType::U8) {
                    const int table = (cellY * (grid_.tiles + 1) + cellX) * colors + color;
                    gatherBytes(reinterpret_cast<const std::uint8_t*>(row), first, end, channels,
                                cells_.data() + table * 256, above);
                } else if (format.type == SampleType::U16) {
                    gatherWide(reinterpret_cast<const std::uint16_t*>(row), first, end, channels,
                               around(cellX, cellY, color), above, below);
                } else {
                    gatherWide(bins, first, end, channels, around(cellX, cellY, color), above,
                               below);
                }
            }
            x = right;
        }
        std::byte* result = output.row(y - strip.y);
        blend(above, static_cast<std::size_t>(below - above), rights, lower, row, rows.samples(),
              result);
        if (format.hasAlpha()) {
            cpu::copyAlpha(format, row, result, static_cast<std::size_t>(strip.width));
        }
    }
}

} // namespace txs::filters
#endif
