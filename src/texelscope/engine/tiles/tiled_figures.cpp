#include "engine/tiles/tiled_figures.hpp"

#include <algorithm>

#include "core/rasterize.hpp"
#include "engine/picture/figures.hpp"
#include "engine/tiles/piece_totals.hpp"

namespace txs::engine {
namespace {

using measures::Findings;
using measures::Need;

void addShapes(Findings& found, std::span<const Region* const> regions,
               const measures::Columns& columns, ThreadPool& pool) {
    found.moments.resize(columns.needs(Need::Moments) ? regions.size() : 0);
    found.contours.resize(columns.needs(Need::Contour) ? regions.size() : 0);
    pool.forEach(std::max(found.moments.size(), found.contours.size()), [&](std::size_t index) {
        const SpanMask pixels = rasterize(*regions[index], Rect::of(found.format.size()));
        if (!found.moments.empty()) {
            found.moments[index] = Moments::of(pixels);
        }
        if (!found.contours.empty()) {
            found.contours[index] = Contour::of(pixels);
        }
    });
}

/// Takes the figures of the regions from that one on out of `found`.
Findings splitOff(Findings& found, std::size_t first) {
    Findings rest{.regionCount = found.regionCount - first, .format = found.format};
    const auto move = [&](auto Findings::*member) {
        auto& all = found.*member;
        if (!all.empty()) {
            (rest.*member)
                .assign(std::make_move_iterator(all.begin() + static_cast<std::ptrdiff_t>(first)),
                        std::make_move_iterator(all.end()));
            all.resize(first);
        }
    };
    move(&Findings::statistics);
    move(&Findings::tallies);
    move(&Findings::moments);
    move(&Findings::contours);
    found.regionCount = first;
    return rest;
}

/// The recipe's own regions come first, as it needs their pieces too. The whole frame follows, or
/// else the regions as they were before they grew, if a column is of those.
struct MeasuredRegions {
    MeasuredRegions(const TiledRecipe& recipe, bool ofRegions, const measures::Columns& columns)
        : hasInner(ofRegions && columns.needsInner()), all(recipe.regionPointers()),
          own(all.size()) {
        if (hasInner) {
            others = innerRegions(recipe.regions(), recipe.ground());
        } else if (!ofRegions) {
            others.push_back(Region::ofPixels(SpanMask().complement(recipe.ground().frame)));
        }
        for (const Region& region : others) {
            all.push_back(&region);
        }
    }

    bool hasInner;
    std::vector<Region> others;
    std::vector<const Region*> all;
    std::size_t own;
};

Processed calibratedBlank(const TiledRecipe& recipe) {
    const Processed stored = recipe.blank();
    return calibrated(recipe.device(), stored).value_or(stored);
}

} // namespace

Findings figuresInTiles(const TiledRecipe& recipe, bool ofRegions, const measures::Columns& columns,
                        std::span<const PartTotals> known) {
    const Processed blank = calibratedBlank(recipe);
    Findings fixed = knownFigures(blank, ofRegions ? &recipe.regions() : nullptr, columns);
    const MeasuredRegions regions(recipe, ofRegions, columns);
    Findings found = pieceTotals(recipe, regions.all, columns, blank, known);
    addShapes(found, regions.all, columns, recipe.device().pool());
    if (regions.hasInner) {
        fixed.inner = std::make_shared<const Findings>(splitOff(found, regions.own));
    }
    return withKnown(ofRegions ? std::move(found) : splitOff(found, regions.own), fixed);
}

PartTotals totalsOfPart(const TiledRecipe& recipe, bool ofRegions, const measures::Columns& columns,
                        Shard part) {
    const MeasuredRegions regions(recipe, ofRegions, columns);
    return pieceTotalsOfPart(recipe, regions.all, columns, calibratedBlank(recipe), part);
}

} // namespace txs::engine
