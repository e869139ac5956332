// The tables of a frame that is read in parts, which do not follow the edges of its tiles.

#include <algorithm>
#include <mutex>
#include <utility>

#include "cpu/padded_rows.hpp"
#include "filters/clahe_tables.hpp"

namespace txs::filters {
namespace {

/// Along one axis, for each tile: the ranges of the frame that it holds, or reflects.
std::vector<std::vector<std::array<int, 2>>> rangesOfTiles(int tiles, int side, int frame) {
    std::vector<std::vector<std::array<int, 2>>> all(static_cast<std::size_t>(tiles));
    for (int position = 0; position < tiles * side; ++position) {
        auto& ranges = all[static_cast<std::size_t>(position / side)];
        const int shown = cpu::reflect(position, frame);
        if (!ranges.empty() && shown == ranges.back()[1]) {
            ++ranges.back()[1];
        } else if (!ranges.empty() && shown == ranges.back()[0] - 1) {
            --ranges.back()[0];
        } else {
            ranges.push_back({shown, shown + 1});
        }
    }
    return all;
}

} // namespace

std::array<float, 2> ClaheTables::extentOf(const Survey& floats) {
    std::mutex mutex;
    std::array<float, 2> all{0, 1};
    floats.forEachPart([&](ImageView pixels, const Rect&) {
        const auto [least, most] = extentOf(pixels);
        const std::scoped_lock lock(mutex);
        all = {std::min(all[0], least), std::max(all[1], most)};
    });
    return all;
}

ClaheTables::ClaheTables(const ClaheGrid& grid, const Survey& frame)
    : ClaheTables(grid, [&] { return extentOf(frame); }) {
    const auto colors = static_cast<std::size_t>(grid.format.colorChannels());
    const auto columns = rangesOfTiles(grid.tiles, grid.tile.width, grid.format.width);
    const auto rows = rangesOfTiles(grid.tiles, grid.tile.height, grid.format.height);
    std::vector<std::vector<std::int32_t>> totals(grid.tables(), emptyCounts());
    std::mutex mutex;
    frame.forEachPart([&](ImageView pixels, const Rect& part) {
        std::vector<std::int32_t> counts = emptyCounts();
        for (std::size_t table = 0; table < totals.size(); ++table) {
            bool any = false;
            for (const auto& [top, bottom] : rows[table / colors / columns.size()]) {
                for (const auto& [left, right] : columns[table / colors % columns.size()]) {
                    const Rect area = intersect(Rect::between(left, top, right, bottom), part);
                    if (!area.empty()) {
                        count(pixels, area.moved(-part.x, -part.y),
                              static_cast<int>(table % colors), counts.data());
                        any = true;
                    }
                }
            }
            if (any) {
                const std::scoped_lock lock(mutex);
                for (std::size_t bin = 0; bin <= grid.bins; ++bin) {
                    totals[table][bin] += std::exchange(counts[bin], 0);
                }
            }
        }
    });
    for (std::size_t table = 0; table < totals.size(); ++table) {
        makeLevels(static_cast<int>(table), totals[table].data());
    }
    gatherCells();
}

} // namespace txs::filters
