#include <texelscope/instances.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "convert.hpp"
#include "core/limits.hpp"
#include "core/matching.hpp"
#include "core/outline.hpp"
#include "core/overlaps.hpp"
#include "core/rasterize.hpp"
#include "core/region_motion.hpp"
#include "core/run_lengths.hpp"
#include "core/span_algebra.hpp"

namespace texelscope {

using namespace txs::api;
using txs::SpanMask;

namespace {

using StatedSize = std::optional<txs::Size>;

void refuseTracks(const RegionSet& set) {
    if (std::ranges::any_of(set.regions, [](const auto& each) { return !each.tracks.empty(); })) {
        throw txs::Error("some regions move from frame to frame; take those of one frame first");
    }
}

StatedSize sizeOfSet(const RegionSet& set) {
    refuseTracks(set);
    return statedSize(set.width, set.height);
}

StatedSize sizeOfBoth(const RegionSet& one, const RegionSet& other) {
    const StatedSize first = sizeOfSet(one);
    const StatedSize second = sizeOfSet(other);
    if (first && second && first != second) {
        throw txs::Error(fmt::format("one set of regions is for a {}x{} image, and the other for "
                                     "{}x{}; transform one to the other's size",
                                     one.width, one.height, other.width, other.height));
    }
    return first ? first : second;
}

/// With no size, as much as a Rect holds.
txs::Rect areaWithin(const StatedSize& size) {
    constexpr int reach = (1 << 30) - 1;
    return size ? txs::Rect::of(*size) : txs::Rect::between(-reach, -reach, reach, reach);
}

SpanMask spansOfRegion(const NamedRegion& region, const StatedSize& size) {
    const txs::Rect area = areaWithin(size);
    SpanMask pixels = toEngine(region.runs);
    if (const txs::Rect bounds = pixels.bounds(); intersect(bounds, area) != bounds) {
        pixels = pixels.clipped(area);
    }
    if (region.outline.parts.empty()) {
        return pixels;
    }
    return unite(pixels, rasterize(toEngine(region.outline), area));
}

std::vector<SpanMask> spansOfEach(const RegionSet& set, const StatedSize& size) {
    std::vector<SpanMask> masks;
    masks.reserve(set.regions.size());
    for (const NamedRegion& region : set.regions) {
        masks.push_back(spansOfRegion(region, size));
    }
    return masks;
}

/// `make(pixels)` for each region, one at a time, so that its spans stay in the cache.
template <typename Make> auto fromEachMask(const RegionSet& set, const Make& make) {
    return translatingErrors([&] {
        const StatedSize size = sizeOfSet(set);
        std::vector<decltype(make(SpanMask()))> results;
        results.reserve(set.regions.size());
        for (const NamedRegion& region : set.regions) {
            results.push_back(make(spansOfRegion(region, size)));
        }
        return results;
    });
}

/// With all but the regions of `like`.
RegionSet emptyLike(const RegionSet& like, const StatedSize& size) {
    RegionSet set = like.withRegions({});
    set.width = size ? size->width : 0;
    set.height = size ? size->height : 0;
    return set;
}

/// A level edge has two vertices, and a run at most two such edges.
void checkOutlineSize(const RegionSet& set) {
    std::size_t runs = 0;
    for (const NamedRegion& region : set.regions) {
        runs += region.runs.size();
    }
    if (4 * runs <= txs::limits::verticesInFile) {
        return;
    }
    const StatedSize size = sizeOfSet(set);
    std::size_t vertices = 0;
    for (const NamedRegion& region : set.regions) {
        vertices += 2 * levelEdges(spansOfRegion(region, size)).spans.size();
        if (vertices > txs::limits::verticesInFile) {
            throw txs::Error(
                fmt::format("the outlines have over the limit of {} million vertices, as those of "
                            "noise would; check the level, or trace fewer at a time",
                            txs::limits::verticesInFile / 1'000'000));
        }
    }
}

void checkIouLevel(double iou) {
    if (!(iou >= 0 && iou <= 1)) {
        throw txs::Error(fmt::format("iou is {}, and must be from 0 to 1", iou));
    }
}

} // namespace

std::vector<Extent> extents(const RegionSet& regions) {
    return fromEachMask(regions, [](const SpanMask& pixels) {
        const txs::Rect box = pixels.bounds();
        return Extent{static_cast<std::int64_t>(pixels.count()), box.x, box.y, box.width,
                      box.height};
    });
}

std::vector<std::string> encodeRle(const RegionSet& regions) {
    if (regions.width == 0 && regions.height == 0 && !regions.regions.empty()) {
        throw Error("run lengths need the size of the image; give the regions one");
    }
    return fromEachMask(regions, [&](const SpanMask& pixels) {
        return txs::runsToString(runsFromMask(pixels, {regions.width, regions.height}));
    });
}

std::vector<PixelRun> decodeRle(const std::string& counts, int width, int height) {
    return translatingErrors([&] {
        return toInstalled(maskFromRuns(txs::runsFromString(counts), frameSize(width, height)));
    });
}

std::vector<Region> outlines(const RegionSet& regions, double tolerance) {
    if (!(tolerance >= 0)) {
        throw Error(
            fmt::format("the tolerance is {}, and must be from 0 up, in pixels", tolerance));
    }
    translatingErrors([&] { checkOutlineSize(regions); });
    return fromEachMask(regions, [&](const SpanMask& pixels) {
        std::vector<txs::Part> parts = traceForCenter(pixels);
        if (tolerance > 0) {
            parts = simplified(std::move(parts), tolerance);
        }
        Region outline{.rule = FillRule::Center};
        for (const txs::Part& part : parts) {
            outline.parts.push_back(toInstalled(part.rings));
        }
        return outline;
    });
}

std::vector<RegionPair> overlaps(const RegionSet& found, const RegionSet& truth) {
    return translatingErrors([&] {
        const StatedSize size = sizeOfBoth(found, truth);
        const txs::Overlaps all = txs::overlaps(spansOfEach(found, size), spansOfEach(truth, size));
        std::vector<RegionPair> pairs;
        pairs.reserve(all.pairs.size());
        for (const txs::Overlap& pair : all.pairs) {
            pairs.push_back({pair.first, pair.second,
                             truth.regions[pair.second].identity.crowd
                                 ? static_cast<double>(pair.shared) /
                                       static_cast<double>(all.firstAreas[pair.first])
                                 : all.iou(pair)});
        }
        return pairs;
    });
}

Matches match(const RegionSet& found, const RegionSet& truth, double iou, bool ignoreClasses) {
    return translatingErrors([&] {
        checkIouLevel(iou);
        const txs::Rect area = areaWithin(sizeOfBoth(found, truth));
        const txs::Matching matching =
            txs::matchRegions({toEngine(truth), truth.namesAreClasses},
                              {toEngine(found), found.namesAreClasses}, area, {iou, ignoreClasses});
        Matches matches{.f1 = matching.counts.f1(), .pixelIou = matching.counts.pixelIou()};
        for (std::size_t index = 0; index < matching.found.size(); ++index) {
            if (const txs::MatchedRegion& region = matching.found[index]; region.partner) {
                matches.pairs.push_back({index, *region.partner, region.iou});
            }
        }
        return matches;
    });
}

std::vector<std::size_t> suppress(const RegionSet& regions, double iou, bool ignoreClasses) {
    return translatingErrors([&] {
        checkIouLevel(iou);
        std::vector<double> scores;
        std::vector<std::string> classes;
        for (const NamedRegion& region : regions.regions) {
            scores.push_back(region.identity.score.value_or(NAN));
            if (std::isnan(scores.back())) {
                throw txs::Error(fmt::format("region {}, from 0, has no score; give each one",
                                             scores.size() - 1));
            }
            classes.push_back(txs::classKey(txs::classOf(
                {.name = region.name, .identity = {.classId = region.identity.classId}},
                regions.namesAreClasses, {})));
        }
        const std::vector<SpanMask> masks = spansOfEach(regions, sizeOfSet(regions));
        return txs::suppress(
            txs::overlaps(masks, masks), scores, iou, [&](const txs::Overlap& pair) {
                return ignoreClasses || classes[pair.first] == classes[pair.second];
            });
    });
}

RegionSet combine(const RegionSet& regions, Combination how, const RegionSet& others) {
    return translatingErrors([&] {
        const StatedSize size = sizeOfBoth(regions, others);
        if (others.regions.size() != 1 && others.regions.size() != regions.regions.size()) {
            throw txs::Error(fmt::format("{} regions cannot be combined with {}; give one for "
                                         "each, or their union as one",
                                         regions.regions.size(), others.regions.size()));
        }
        const std::vector<SpanMask> masks = spansOfEach(others, size);
        RegionSet result = emptyLike(regions, size);
        for (const NamedRegion& region : regions.regions) {
            const SpanMask own = spansOfRegion(region, size);
            const SpanMask& other = masks[masks.size() > 1 ? result.regions.size() : 0];
            result.regions.push_back(
                {.name = region.name,
                 .runs = toInstalled(how == Combination::Union          ? unite(own, other)
                                     : how == Combination::Intersection ? overlap(own, other)
                                                                        : without(own, other)),
                 .color = region.color,
                 .position = region.position,
                 .identity = region.identity,
                 .frame = region.frame});
        }
        return result;
    });
}

RegionSet merge(const RegionSet& regions) {
    return translatingErrors([&] {
        const StatedSize size = sizeOfSet(regions);
        RegionSet result = emptyLike(regions, size);
        result.namesAreClasses = false;
        result.regions.push_back(
            {.name = "1", .runs = toInstalled(unite(spansOfEach(regions, size)))});
        return result;
    });
}

RegionSet transform(const RegionSet& regions, const Movement& given, int width, int height) {
    return translatingErrors([&] {
        const txs::Size frame = frameSize(width, height);
        txs::Movement movement({given.matrix});
        if (given.shown) {
            movement.shown.emplace();
            for (const Point& corner : *given.shown) {
                txs::checkVertex(movement.shown->emplace_back(txs::Point{corner.x, corner.y}));
            }
        }
        if (!std::ranges::all_of(movement.inverse().matrix,
                                 [](double entry) { return std::isfinite(entry); })) {
            throw txs::Error("the matrix has no inverse; give one that is finite, and that does "
                             "not flatten the image");
        }
        refuseTracks(regions);
        std::vector<txs::Region> all = toEngine(regions);
        for (txs::Region& region : all) {
            region = movedShapes(std::move(region), movement, frame);
            std::erase_if(region.parts,
                          [](const txs::Part& part) { return !part.bitmap && part.rings.empty(); });
        }
        RegionSet result = emptyLike(regions, frame);
        result.regions = toInstalled(all, frame).regions;
        return result;
    });
}

} // namespace texelscope
