#include "viewer/background/large/sight_masks.hpp"

#include <algorithm>
#include <cmath>

#include "core/rasterize.hpp"
#include "viewer/background/host_stages.hpp"

namespace txs::viewer {
namespace {

OutlineLayers layersInSight(const SharedSpans& masks, const Rect& sight, double scale, Size level,
                            gl::Device& screen) {
    // With more, each is too small for an edge between two of them to show.
    constexpr std::size_t mostKeptApart = 20'000;
    const Rect area = document::areaAtScale(sight, scale, level);
    SharedSpans shown;
    std::vector<Span> crowd;
    for (const std::shared_ptr<const SpanMask>& mask : masks) {
        if (mask->spans.empty() || mask->spans.back().y < sight.y ||
            mask->spans.front().y >= sight.bottom() || intersect(mask->bounds(), sight).empty()) {
            continue;
        }
        SpanMask own = document::pixelsAtScale(*mask, scale).clipped(area);
        if (own.spans.size() > 2 && shown.size() < mostKeptApart) {
            shown.push_back(share(std::move(own)));
        } else {
            crowd.insert(crowd.end(), own.spans.begin(), own.spans.end());
        }
    }
    OutlineLayers layers = layersOf(shown, level, screen);
    if (!crowd.empty()) {
        layers.push_back(
            layersOf({share(SpanMask::fromSpans(std::move(crowd)))}, level, screen)[0]);
    }
    return layers;
}

} // namespace

void SightMasks::updateRegions(const Rect& sight, Size level, gl::Device& screen,
                               Results& results) {
    // Many large regions that overlap have their outlines, and some no tint.
    std::int64_t pixelsLeft = std::int64_t{1} << 28;
    std::map<document::RegionId, Kept> kept;
    std::vector<RegionResult*> lacking;
    std::vector<Region> shapes;
    for (RegionResult& result : results.regions) {
        const document::Item& item = result.item;
        const Rect wanted = intersect(item.bounds, sight);
        const Rect area = document::areaAtScale(wanted, scale_, level);
        const bool outlined =
            std::ranges::none_of(item.region->parts, [](auto& part) { return !!part.bitmap; });
        result.mask.reset();
        if (area.empty() || (outlined && (area.area() <= 4 || area.area() > pixelsLeft))) {
            continue;
        }
        pixelsLeft -= area.area();
        if (const auto known = kept_.find(item.id);
            known != kept_.end() && known->second.region == item.region &&
            intersect(known->second.area, wanted) == wanted) {
            result.mask = (kept[item.id] = known->second).mask;
            continue;
        }
        kept[item.id] = {item.region, wanted};
        lacking.push_back(&result);
        shapes.push_back(
            Region::ofPixels(rasterize(document::regionAtScale(*item.region, scale_), area)));
    }
    const device::Masks masks = screen.rasterize(shapes, level);
    for (std::size_t index = 0; index < lacking.size(); ++index) {
        lacking[index]->mask = kept[lacking[index]->item.id].mask =
            gl::Device::texturesOf(masks.each()[index]);
    }
    kept_ = std::move(kept);
}

void SightMasks::update(const Request& request, gl::Device& screen, Results& results) {
    const document::Sight& sight = request.sight;
    const double scale = std::exp2(std::floor(std::log2(std::max(sight.shrink, 1.0))));
    const Size level = document::sizeAtScale(request.frame->format().size(), scale);
    if (std::exchange(scale_, scale) != scale) {
        kept_.clear();
    }
    results.maskScale = scale;
    updateRegions(sight.ofImage, level, screen, results);
    const std::shared_ptr<const FoundObjects> found =
        results.objects ? results.objects->found : nullptr;
    objects_.update({found, sight.ofImage, scale}, [&] {
        const auto layers = [&](const SharedSpans& masks) {
            return layersInSight(masks, sight.ofImage, scale, level, screen);
        };
        return found ? share(ObjectLayers{layers(found->keptSpans), layers(found->droppedSpans),
                                          layers(found->parentSpans)})
                     : nullptr;
    });
    results.objectsInSight = *objects_;
}

} // namespace txs::viewer
