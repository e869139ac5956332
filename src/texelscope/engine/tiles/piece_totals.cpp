#include "engine/tiles/piece_totals.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "core/error.hpp"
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
        tilesHere_.resize(found_.regionCount);
        tilesDone_.resize(found_.regionCount);
    }

    /// That run of the tiles that regions are near.
    void measure(Shard part) {
        if (!columns_.needsTotals() && !columns_.needsTally()) {
            return;
        }
        const std::vector<std::size_t> all = tilesNear([](std::uint32_t) { return true; });
        const std::size_t first = all.size() * part.index / part.count;
        const std::span<const std::size_t> own =
            std::span(all).subspan(first, all.size() * (part.index + 1) / part.count - first);
        for (const std::size_t tile : own) {
            for (const std::uint32_t region : regions_.near(tile)) {
                ++tilesHere_[region];
            }
        }
        pass(own);
        searchOn();
    }

    void join(std::span<const PartTotals> parts) {
        for (std::size_t index = 0; index < parts.size(); ++index) {
            const PartTotals& part = parts[index];
            requireSameWork(part.index == index && part.tileCount == tiling_.count() &&
                            part.regionCount == found_.regionCount);
            for (const PartTotals::OfRegion& own : part.regions) {
                add(own);
            }
        }
        searchOn();
    }

    Findings findings() && { return std::move(found_); }

    PartTotals asPart(Shard which) && {
        PartTotals part{which.index, which.count, tiling_.count(), found_.regionCount};
        for (std::uint32_t region = 0; region < found_.regionCount; ++region) {
            if (tilesHere_[region] == 0) {
                continue;
            }
            PartTotals::OfRegion& own = part.regions.emplace_back();
            own.region = region;
            own.tiles = tilesHere_[region];
            if (!isAllHere(region)) {
                own.pieces = std::move(unmerged_[region]);
            } else if (!found_.statistics.empty()) {
                own.pieces.push_back(std::move(found_.statistics[region]));
            }
            if (!found_.tallies.empty()) {
                own.tallies = std::move(found_.tallies[region]);
            }
        }
        return part;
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
    [[nodiscard]] bool isAllHere(std::uint32_t region) const {
        return tilesHere_[region] == regions_.tilesOf(region);
    }
    [[nodiscard]] bool isSearched(std::uint32_t region) const {
        return firstPass_ ? hasQuantiles() && !ValueCounts::suits(found_.format.type) &&
                                crosses(region) && isAllHere(region)
                          : again_[region];
    }

    template <typename Wanted>
    [[nodiscard]] std::vector<std::size_t> tilesNear(Wanted wanted) const {
        std::vector<std::size_t> tiles;
        for (std::size_t tile = 0; tile < tiling_.count(); ++tile) {
            if (std::ranges::any_of(regions_.near(tile), wanted)) {
                tiles.push_back(tile);
            }
        }
        return tiles;
    }

    void searchOn() {
        for (firstPass_ = false; !searches_.empty();) {
            again_.assign(found_.regionCount, false);
            for (const auto& [region, search] : searches_) {
                again_[region] = true;
            }
            pass(tilesNear([&](std::uint32_t region) { return again_[region]; }));
        }
    }

    void pass(std::span<const std::size_t> tiles) {
        tilesDone_.assign(found_.regionCount, 0);
        makeInWaves<Buffers>(
            device_.pool(), tiles.size(),
            [&](std::size_t index, Buffers& buffers) { return measureTile(tiles[index], buffers); },
            [&](std::span<TileShares> wave) {
                for (TileShares& tile : wave) {
                    merge(tile);
                }
            });
    }

    TileShares measureTile(std::size_t tile, Buffers& buffers) {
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

    std::vector<std::optional<QuantileSearch>>& searchesOf(std::uint32_t region) {
        auto& channels = searches_[region];
        if (channels.empty()) {
            const auto most =
                static_cast<std::uint64_t>(pixelBounds(*regions_.regions()[region]).area());
            channels.resize(found_.channelCount(),
                            QuantileSearch(found_.format.type, most, columns_.fractions()));
        }
        return channels;
    }

    void search(ImageView pixels, const MissingSamples& missing, const Rect& window,
                const RegionPieces& pieces) {
        const std::scoped_lock lock(searchMutex_);
        for (std::size_t piece = 0; piece < pieces.owners.size(); ++piece) {
            const std::uint32_t region = pieces.owners[piece];
            if (!isSearched(region)) {
                continue;
            }
            auto& channels = searchesOf(region);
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
        for (std::size_t at = 0; at < crossing.found.statistics.size(); ++at) {
            if (const std::uint32_t region = crossing.owners[at]; isAllHere(region)) {
                add(region, crossing.found.statistics[at]);
            } else {
                unmerged_[region].push_back(std::move(crossing.found.statistics[at]));
            }
        }
        for (std::size_t at = 0; at < crossing.found.tallies.size(); ++at) {
            add(crossing.owners[at], crossing.found.tallies[at]);
        }
        for (const std::uint32_t region : regions_.near(tile.tile)) {
            if (hasQuantiles() && crosses(region) &&
                ++tilesDone_[region] == regions_.tilesOf(region)) {
                settleQuantiles(region);
            }
        }
    }

    void add(std::uint32_t region, const Statistics& piece) {
        requireSameWork(!found_.statistics.empty() && piece.size() == found_.channelCount());
        for (std::size_t c = 0; c < piece.size(); ++c) {
            found_.statistics[region][c].merge(piece[c]);
        }
    }

    void add(std::uint32_t region, const Tallies& piece) {
        for (std::size_t c = 0; c < piece.size(); ++c) {
            Tally& total = found_.tallies[region][c];
            total.count += piece[c].count;
            total.nonzero += piece[c].nonzero;
            total.values += piece[c].values;
        }
    }

    void add(const PartTotals::OfRegion& own) {
        requireSameWork(own.region < found_.regionCount &&
                        own.tallies.size() == (found_.tallies.empty() ? 0 : found_.channelCount()));
        for (const Statistics& piece : own.pieces) {
            add(own.region, piece);
        }
        if (own.tallies.empty()) {
            return;
        }
        if (own.tiles == regions_.tilesOf(own.region)) {
            requireSameWork(std::ranges::all_of(own.tallies, [&](const Tally& tally) {
                return tally.quantiles.size() == columns_.fractions().size();
            }));
            found_.tallies[own.region] = own.tallies;
            return;
        }
        add(own.region, own.tallies);
        tilesDone_[own.region] += own.tiles;
        if (hasQuantiles() && tilesDone_[own.region] == regions_.tilesOf(own.region)) {
            if (ValueCounts::suits(found_.format.type)) {
                settleQuantiles(own.region);
            } else {
                searchesOf(own.region);
            }
        }
    }

    static void requireSameWork(bool same) {
        if (!same) {
            throw Error("its tiles were measured with other options, or it has changed since; "
                        "measure it again");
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
    /// How many are in the part that is measured, and the totals of each, if others are not.
    std::vector<std::uint32_t> tilesHere_;
    std::map<std::uint32_t, std::vector<Statistics>> unmerged_;
    std::mutex searchMutex_;
    /// One for each channel, until it has ended.
    std::map<std::uint32_t, std::vector<std::optional<QuantileSearch>>> searches_;
};

} // namespace

Findings pieceTotals(const TiledRecipe& recipe, std::vector<const Region*> regions,
                     const measures::Columns& columns, const Processed& blank,
                     std::span<const PartTotals> known) {
    PieceTotals totals(recipe, std::move(regions), columns, blank);
    if (!known.empty() && known.size() == known.front().parts) {
        totals.join(known);
    } else {
        totals.measure({});
    }
    return std::move(totals).findings();
}

PartTotals pieceTotalsOfPart(const TiledRecipe& recipe, std::vector<const Region*> regions,
                             const measures::Columns& columns, const Processed& blank, Shard part) {
    PieceTotals totals(recipe, std::move(regions), columns, blank);
    totals.measure(part);
    return std::move(totals).asPart(part);
}

} // namespace txs::engine
