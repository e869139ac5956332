#include "engine/objects/kinship.hpp"

#include <algorithm>

#include "core/growth.hpp"
#include "core/overlaps.hpp"
#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"

namespace txs::engine {
namespace {

/// Each region's pixels in the frame. An object's are shared, and not copied.
struct PixelsOfEach {
    PixelsOfEach(std::span<const Region> regions, Size frame, ThreadPool& pool)
        : kept(regions.size()), each(regions.size()) {
        pool.forEach(regions.size(), [&](std::size_t index) {
            const std::vector<Part>& parts = regions[index].parts;
            const Rect whole = Rect::of(frame);
            const bool ready = parts.size() == 1 && parts[0].bitmap &&
                               intersect(pixelBounds(parts[0]), whole) == pixelBounds(parts[0]);
            kept[index] = ready
                              ? parts[0].bitmap
                              : std::make_shared<const SpanMask>(rasterize(regions[index], whole));
            each[index] = kept[index].get();
        });
    }

    std::vector<std::shared_ptr<const SpanMask>> kept;
    std::vector<const SpanMask*> each;
};

void growBy(std::span<Region> regions, int distance, Growth growth, Size frame, ThreadPool& pool) {
    const PixelsOfEach before(regions, frame, pool);
    std::vector<SpanMask> after = grownMasks(before.each, distance, frame, growth);
    for (std::size_t index = 0; index < regions.size(); ++index) {
        Region& region = regions[index];
        region.kin.edit().inner = region.kin->inner ? region.kin->inner : before.kept[index];
        region.rule = FillRule::Center;
        region.parts.resize(1);
        region.parts[0] = {.bitmap = std::make_shared<const SpanMask>(std::move(after[index]))};
        // It is now the shape of this frame alone.
        region.frames = {};
    }
}

} // namespace

SpanMask pixelsOfAll(std::span<const Region> regions, Size frame, ThreadPool& pool) {
    return unite(PixelsOfEach(regions, frame, pool).each);
}

void relate(std::span<Region> parents, std::span<Region> objects, Size frame, ThreadPool& pool) {
    for (Region& parent : parents) {
        parent.kin.edit().objects = 0;
    }
    const Overlaps all =
        overlaps(PixelsOfEach(objects, frame, pool).each, PixelsOfEach(parents, frame, pool).each);
    for (auto first = all.pairs.begin(); first != all.pairs.end();) {
        const auto last = std::find_if(first, all.pairs.end(), [&](const Overlap& pair) {
            return pair.first != first->first;
        });
        const auto most = std::ranges::max_element(first, last, {}, &Overlap::shared);
        objects[most->first].kin.edit().parent = parents[most->second].name;
        for (; first != last; ++first) {
            if (first == most || 2 * first->shared > all.firstAreas[first->first]) {
                ++*parents[first->second].kin.edit().objects;
            }
        }
    }
}

void grow(std::span<Region> regions, const RegionRecipe& recipe, Size frame, ThreadPool& pool) {
    if (recipe.grow > 0) {
        growBy(regions, recipe.grow, Growth::WithOwn, frame, pool);
    }
    if (recipe.ring > 0) {
        growBy(regions, recipe.ring, Growth::AddedAlone, frame, pool);
    }
}

} // namespace txs::engine
