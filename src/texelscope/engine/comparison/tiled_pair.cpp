#include "engine/comparison/tiled_pair.hpp"

#include <array>
#include <atomic>

#include "cpu/compare.hpp"
#include "engine/tiles/tiled_regions.hpp"
#include "engine/tiles/windows.hpp"
#include "io/image/format.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"

namespace txs::engine {
namespace {

constexpr int ssimReach = cpu::ssimWindow / 2;

/// Of the pieces of regions in one tile.
struct TileErrors {
    std::vector<std::uint32_t> owners{};
    std::vector<std::vector<ErrorFigures>> figures{};
};

/// With their places in the whole frame.
std::vector<ErrorFigures> inFrame(std::vector<ErrorFigures> channels, const Rect& window) {
    for (ErrorFigures& channel : channels) {
        for (std::optional<PixelPlace>* place :
             {&channel.totals.worst, &channel.totals.firstLone}) {
            if (*place) {
                *place = {(*place)->x + window.x, (*place)->y + window.y};
            }
        }
    }
    return channels;
}

} // namespace

ComparedSide comparedSide(const Picture& picture) {
    return {picture.pixels, &picture.missing, io::holdsLinearLight(picture.info()),
            &picture.metadata()};
}

TiledPair::TiledPair(const Picture& a, const Picture& b, bool normalize,
                     std::optional<double> range)
    : a_(a), b_(b), normalize_(normalize), range_(range) {
    // One blank pixel tells all that does not depend on the samples.
    std::array<Image, 2> pixels;
    std::array sides{comparedSide(a), comparedSide(b)};
    for (std::size_t side = 0; side < sides.size(); ++side) {
        pixels[side] = Image::zeros(sides[side].pixels.format.resized({1, 1}));
        sides[side].pixels = pixels[side].view();
    }
    const FramePair blank(sides[0], sides[1], normalize, range);
    format_ = blank.format().resized(a.pixels.format.size());
    peak_ = blank.peak();
    peakInQuestion_ = blank.peakDependsOnSamples();
}

TiledPair::Findings TiledPair::measure(device::Device& device, const std::vector<Region>* regions,
                                       io::ImageWriter* difference) const {
    const Size size = format_.size();
    // If either is stored in strips, both are read in bands.
    const Windows& windows = *(b_.windows->block.width >= size.width ? b_ : a_).windows;
    const Tiling tiling = Tiling::suiting(
        size, windows.block, ssimReach, windows.mostPixels,
        difference != nullptr ? Size{io::pyramidTileSide, io::pyramidTileSide} : Size{});
    const std::vector everywhere{Region::ofPixels(SpanMask().complement(size))};
    std::vector<const Region*> all;
    for (const Region& region : regions != nullptr ? *regions : everywhere) {
        all.push_back(&region);
    }
    const TiledRegions tiled(std::move(all), tiling);

    std::vector<TileErrors> errors(tiling.count());
    std::atomic<bool> pastFullScale = false;
    using Scratch = io::PyramidWriter::Scratch;
    const auto compare = [&](std::size_t tile, Scratch& scratch) -> ImageView {
        const RegionPieces pieces = tiled.piecesIn(tile);
        const bool whole = difference != nullptr || (peakInQuestion_ && !pastFullScale);
        const Rect area = whole ? tiling.at(tile) : pieces.bounds();
        if (area.empty()) {
            return {};
        }
        const Rect window = intersect(area.grown(ssimReach), Rect::of(size));
        const Picture a = windowOf(a_, window, scratch.source);
        const Picture b = windowOf(b_, window, scratch.result);
        const FramePair pair(comparedSide(a), comparedSide(b), normalize_, range_);
        if (!pair.peak()) {
            pastFullScale = true;
        }
        errors[tile].owners = pieces.owners;
        for (std::size_t piece = 0; piece < pieces.owners.size(); ++piece) {
            const Region inside = pieces.within(window, piece);
            errors[tile].figures.push_back(inFrame(pair.measure(device, &inside), window));
        }
        if (difference == nullptr) {
            return {};
        }
        const auto pixels = std::make_shared<const Image>(pair.difference(device.pool()));
        scratch.owner = pixels;
        return pixels->view().crop(area.moved(-window.x, -window.y));
    };
    if (difference != nullptr) {
        io::appendTiles(*difference, format_, tiling, compare, device.pool());
    } else {
        makeInWaves<Scratch>(device.pool(), tiling.count(), compare, [](std::span<ImageView>) {});
    }

    Findings found{pastFullScale ? std::nullopt : peak_};
    found.figures.assign(tiled.regions().size(),
                         std::vector<ErrorFigures>(static_cast<std::size_t>(format_.channels),
                                                   {.peak = found.peak}));
    // In the tiles' order, so that sums do not depend on the threads.
    for (const TileErrors& tile : errors) {
        for (std::size_t piece = 0; piece < tile.owners.size(); ++piece) {
            std::vector<ErrorFigures>& channels = found.figures[tile.owners[piece]];
            for (std::size_t c = 0; c < channels.size(); ++c) {
                channels[c].totals.add(tile.figures[piece][c].totals);
            }
        }
    }
    return found;
}

} // namespace txs::engine
