#include "engine/tiles/tiled_survey.hpp"

#include <fmt/core.h>

#include "engine/tiles/tiled_figures.hpp"

namespace txs::engine {

measures::Findings TiledSurvey::find(const std::vector<std::string>& columns) const {
    return figuresInTiles({picture_, {}, {}, false, host_}, false, measures::Columns(columns));
}

Statistics TiledSurvey::sums() const {
    return find({"sum"}).statistics.front();
}

Tallies TiledSurvey::percentiles(std::span<const double> percents) const {
    std::vector<std::string> columns;
    for (const double percent : percents) {
        columns.push_back(fmt::format("p{}", percent));
    }
    return find(columns).tallies.front();
}

void TiledSurvey::forEachPart(const TakePart& take) const {
    const Windows& windows = *picture_.windows;
    const Tiling tiling = Tiling::suiting(picture_.pixels.format.size(), windows.block,
                                          windows.margin, windows.mostPixels);
    makeInWaves<Image>(
        host_.pool(), tiling.count(),
        [&](std::size_t tile, Image& pixels) {
            const MissingSamples missing = windows.read(tiling.at(tile), pixels);
            take(missing.empty() ? pixels.view() : missing.asFloats(pixels.view()).view(),
                 tiling.at(tile));
            return tile;
        },
        [](std::span<std::size_t>) {});
}

} // namespace txs::engine
