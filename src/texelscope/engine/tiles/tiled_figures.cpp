#include "engine/tiles/tiled_figures.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "engine/picture/figures.hpp"
#include "engine/tiles/quantile_search.hpp"

namespace txs::engine {
namespace {

using measures::Findings;
using measures::Need;

/// Adds up the figures of regions' pieces. Totals are merged in the tiles' order, so that those of
/// floats do not depend on the threads.
class PieceTotals {
public:
    PieceTotals(const TiledRecipe& recipe, std::vector<const Region*> regions,
                const measures::Columns& columns, const Processed& blank)
        : recipe_(recipe), device_(recipe.device()), tiling_(recipe.tiling()),
          regions_(std::move(regions), tiling_), columns_(columns.ofSamples()),
          ofCrossing_(columns_) {
        const Region nothing = Region::ofPixels({});
        const PlacedRegions none = place(device_, {&nothing, 1}, nullptr, Size{1, 1});
        found_ = measureRegions(device_, blank, &none, columns_).get();
        found_.regionCount = regions_.regions().size();
        found_.format = found_.format.resized(tiling_.frame());
        if (!found_.statistics.empty()) {
            found_.statistics.resize(found_.regionCount, Statistics(found_.statistics.front()));
        }
        if (!found_.tallies.empty()) {
            found_.tallies.resize(found_.regionCount, Tallies(found_.tallies.front()));
        }
        if (hasQuantiles() && ValueCounts::suits(found_.format.type)) {
            ofCrossing_.require(Need::Values);
        }
    }

    Findings take() && {
        if (columns_.needsTotals() || columns_.needsTally()) {
            pass();
            for (firstPass_ = false; !searches_.empty();) {
                pass();
            }
        }
        return std::move(found_);
    }

private:
    /// The figures of some of a tile's pieces.
    struct Share {
        std::vector<std::uint32_t> owners{};
        Findings found{};
    };
    struct TileShares {
        std::size_t tile = 0;
        /// Of the regions that lie in this tile alone, and of the others.
        std::array<Share, 2> shares{};
    };
    struct Buffers {
        Image source;
        Image result;
    };

    [[nodiscard]] bool hasQuantiles() const { return !columns_.fractions().empty(); }
    [[nodiscard]] bool crosses(std::uint32_t region) const { return regions_.tilesOf(region) > 1; }
    [[nodiscard]] bool isSearched(std::uint32_t region) const {
        return firstPass_
                   ? hasQuantiles() && !ValueCounts::suits(found_.format.type) && crosses(region)
                   : again_[region];
    }

    void pass() {
        again_.assign(found_.regionCount, false);
        for (const auto& [region, search] : searches_) {
            again_[region] = true;
        }
        std::vector<std::size_t> tiles;
        for (std::size_t tile = 0; tile < tiling_.count(); ++tile) {
            if (std::ranges::any_of(regions_.near(tile), [&](std::uint32_t region) {
                    return firstPass_ || again_[region];
                })) {
                tiles.push_back(tile);
            }
        }
        tilesDone_.assign(found_.regionCount, 0);
        makeInWaves<Buffers>(
            device_.pool(), tiles.size(),
            [&](std::size_t index, Buffers& buffers) { return measure(tiles[index], buffers); },
            [&](std::span<TileShares> wave) {
                for (TileShares& tile : wave) {
                    merge(tile);
                }
            });
    }

    TileShares measure(std::size_t tile, Buffers& buffers) {
        TileShares made{tile};
        const RegionPieces pieces = regions_.piecesIn(tile);
        if (pieces.owners.empty()) {
            return made;
        }
        const TiledRecipe::Part part = recipe_.run(pieces.bounds(), pieces, buffers.source);
        const Processed values = calibrated(device_, part.processed).value_or(part.processed);
        std::array<std::vector<Region>, 2> shapes;
        for (std::size_t piece = 0; firstPass_ && piece < pieces.owners.size(); ++piece) {
            const std::size_t kind = crosses(pieces.owners[piece]) ? 1 : 0;
            made.shares[kind].owners.push_back(pieces.owners[piece]);
            shapes[kind].push_back(pieces.within(part.window, piece));
        }
        for (std::size_t kind = 0; kind < shapes.size(); ++kind) {
            if (!shapes[kind].empty()) {
                made.shares[kind].found =
                    figuresOfPieces(values, shapes[kind], kind == 1 ? ofCrossing_ : columns_);
            }
        }
        if (std::ranges::any_of(pieces.owners, [&](auto region) { return isSearched(region); })) {
            search(device_.pixels(values.frame, buffers.result), values.missing, part.window,
                   pieces);
        }
        return made;
    }

    [[nodiscard]] Findings figuresOfPieces(const Processed& values, std::span<const Region> pieces,
                                           const measures::Columns& columns) const {
        const Size size = values.frame.format().size();
        if (pieces.size() == 1 &&
            std::cmp_equal(pieces.front().parts.front().bitmap->count(), size.area())) {
            return measureRegions(device_, values, nullptr, columns).get();
        }
        const PlacedRegions placed = place(device_, pieces, nullptr, size);
        return measureRegions(device_, values, &placed, columns).get();
    }

    void search(ImageView pixels, const MissingSamples& missing, const Rect& window,
                const RegionPieces& pieces) {
        const std::scoped_lock lock(searchMutex_);
        for (std::size_t piece = 0; piece < pieces.owners.size(); ++piece) {
            const std::uint32_t region = pieces.owners[piece];
            if (!isSearched(region)) {
                continue;
            }
            auto& channels = searches_[region];
            if (channels.empty()) {
                const auto most =
                    static_cast<std::uint64_t>(pixelBounds(*regions_.regions()[region]).area());
                channels.resize(found_.channelCount(),
                                QuantileSearch(found_.format.type, most, columns_.fractions()));
            }
            const SpanMask mask = pieces.pixels[piece].moved(-window.x, -window.y);
            for (std::size_t c = 0; c < channels.size(); ++c) {
                if (channels[c]) {
                    channels[c]->add(pixels, c,
                                     missing.empty() ? mask : without(mask, missing.channels[c]));
                }
            }
        }
    }

    void merge(TileShares& tile) {
        auto& [alone, crossing] = tile.shares;
        for (std::size_t at = 0; at < alone.found.statistics.size(); ++at) {
            found_.statistics[alone.owners[at]] = std::move(alone.found.statistics[at]);
        }
        for (std::size_t at = 0; at < alone.found.tallies.size(); ++at) {
            found_.tallies[alone.owners[at]] = std::move(alone.found.tallies[at]);
        }
        for (std::size_t c = 0; c < found_.channelCount(); ++c) {
            for (std::size_t at = 0; at < crossing.found.statistics.size(); ++at) {
                found_.statistics[crossing.owners[at]][c].merge(crossing.found.statistics[at][c]);
            }
            for (std::size_t at = 0; at < crossing.found.tallies.size(); ++at) {
                Tally& total = found_.tallies[crossing.owners[at]][c];
                const Tally& own = crossing.found.tallies[at][c];
                total.count += own.count;
                total.nonzero += own.nonzero;
                total.values += own.values;
            }
        }
        for (const std::uint32_t region : regions_.near(tile.tile)) {
            if (hasQuantiles() && crosses(region) &&
                ++tilesDone_[region] == regions_.tilesOf(region)) {
                settleQuantiles(region);
            }
        }
    }

    /// As soon as its last piece is in, so that few regions' samples are held at a time.
    void settleQuantiles(std::uint32_t region) {
        Tallies& tallies = found_.tallies[region];
        if (ValueCounts::suits(found_.format.type)) {
            for (Tally& tally : tallies) {
                tally.quantiles = tally.values.quantiles(columns_.fractions());
                if (!columns_.needs(Need::Values)) {
                    tally.values = ValueCounts();
                }
            }
        } else if (const auto own = searches_.find(region); own != searches_.end()) {
            bool open = false;
            for (std::size_t c = 0; c < tallies.size(); ++c) {
                std::optional<QuantileSearch>& channel = own->second[c];
                if (auto quantiles = channel ? channel->endPass() : std::nullopt) {
                    tallies[c].quantiles = std::move(*quantiles);
                    channel.reset();
                }
                open = open || channel.has_value();
            }
            if (!open) {
                searches_.erase(own);
            }
        }
    }

    const TiledRecipe& recipe_;
    device::Device& device_;
    Tiling tiling_;
    TiledRegions regions_;
    measures::Columns columns_;
    measures::Columns ofCrossing_;
    Findings found_;
    bool firstPass_ = true;
    /// For each region: whether this later pass is for it, and how many of its tiles are in.
    std::vector<bool> again_;
    std::vector<std::uint32_t> tilesDone_;
    std::mutex searchMutex_;
    /// One for each channel, until it has ended.
    std::map<std::uint32_t, std::vector<std::optional<QuantileSearch>>> searches_;
};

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

} // namespace

Findings figuresInTiles(const TiledRecipe& recipe, bool ofRegions,
                        const measures::Columns& columns) {
    const Processed stored = recipe.blank();
    const Processed blank = calibrated(recipe.device(), stored).value_or(stored);
    Findings known = knownFigures(blank, ofRegions ? &recipe.regions() : nullptr, columns);
    // The recipe's own come first, as it needs their pieces too.
    std::vector<const Region*> regions = recipe.regionPointers();
    const std::size_t own = regions.size();
    const bool hasInner = ofRegions && columns.needsInner();
    const std::vector<Region> others =
        hasInner    ? innerRegions(recipe.regions(), recipe.ground())
        : ofRegions ? std::vector<Region>()
                    : std::vector{Region::ofPixels(SpanMask().complement(recipe.ground().frame))};
    for (const Region& region : others) {
        regions.push_back(&region);
    }
    Findings found = PieceTotals(recipe, regions, columns, blank).take();
    addShapes(found, regions, columns, recipe.device().pool());
    if (hasInner) {
        known.inner = std::make_shared<const Findings>(splitOff(found, own));
    }
    return withKnown(ofRegions ? std::move(found) : splitOff(found, own), known);
}

} // namespace txs::engine
