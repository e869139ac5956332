#include "viewer/background/region_stages.hpp"

#include <utility>

#include "document/shapes.hpp"
#include "viewer/background/cached.hpp"

namespace txs::viewer {

void rasterizeRegions(const document::ItemList& items, device::Device& worker, gl::Device& screen,
                      Results& results) {
    std::vector<RegionResult> regions;
    regions.reserve(items.size());
    std::vector<RegionResult*> edited;
    std::vector<Region> shapes;
    for (const document::Item& item : items) {
        const RegionResult* known = results.find(item.id);
        const Region* before = known != nullptr ? known->item.region.get() : nullptr;
        const bool same = before == item.region.get() ||
                          (before != nullptr && before->rule == item.region->rule &&
                           before->parts == item.region->parts);
        RegionResult& region = regions.emplace_back(same ? *known : RegionResult{});
        if (before != nullptr && (before->processed != item.region->processed ||
                                  before->position != item.region->position)) {
            region.statistics.reset();
            region.disagreement.reset();
        }
        if (before != item.region.get()) {
            region.placed =
                results.ground.movement ? share(results.ground.follow(*item.region)) : item.region;
        }
        region.item = item;
        if (!same) {
            edited.push_back(&region);
            shapes.push_back(*region.placed);
        }
    }
    const engine::Ground& ground = results.ground;
    const device::Masks shown = screen.rasterize(shapes, ground.frame);
    const device::Masks made = &worker == &screen ? shown : worker.rasterize(shapes, ground.frame);
    for (std::size_t i = 0; i < edited.size(); ++i) {
        edited[i]->pixels = made.each()[i];
        edited[i]->shown = shown.each()[i];
        edited[i]->mask = gl::Device::texturesOf(shown.each()[i]);
    }
    results.regions = std::move(regions);
}

void measureRegions(const Request& request, const Measured& on, Results& results) {
    results.place = on.picture.place;
    const bool others = std::exchange(results.columns, request.columns) != request.columns;
    std::vector<RegionResult*> stale;
    std::vector<std::shared_ptr<const Region>> shapes;
    std::vector<device::Mask> masks;
    for (RegionResult& region : results.regions) {
        if (others || !region.statistics) {
            stale.push_back(&region);
            shapes.push_back(region.placed);
            masks.push_back(region.*on.mask);
        }
    }
    if (stale.empty()) {
        return;
    }
    // A region's details show all of its statistics.
    measures::Columns columns = request.columns;
    columns.require(measures::Need::Spread);
    const engine::PlacedRegions placed(std::move(shapes),
                                       {on.picture.frame.format().size(), std::move(masks)},
                                       request.byPosition);
    measures::Findings found = engine::figuresOf(on.device, on.picture, &placed, columns).get();
    for (std::size_t i = 0; i < stale.size(); ++i) {
        stale[i]->statistics = share(std::move(found.statistics[i]));
        stale[i]->further = share(FurtherFigures::of(found, i, placed.channelOf(i)));
    }
}

void findDisagreements(const Measured& on, gl::Device& screen, Results& results) {
    constexpr std::size_t rules = std::size(everyFillRule);
    const Size size = results.frame->pixels.format.size();
    std::vector<RegionResult*> regions;
    const auto others = std::make_shared<io::RegionSet>();
    std::vector<Region> marks;
    for (RegionResult& region : results.regions) {
        if (!region.disagreement) {
            regions.push_back(&region);
            for (const FillRule rule : everyFillRule) {
                document::setRule(others->regions.emplace_back(*region.item.region), rule);
            }
            marks.push_back({.parts = {{.bitmap = share(document::ruleDisagreement(
                                            *region.item.region, size))}}});
        }
    }
    if (regions.empty()) {
        return;
    }
    const device::Masks shown = screen.rasterize(marks, size);
    const engine::PlacedRegions placed = engine::place(on.device, others, results.ground);
    const std::vector<Statistics> figures =
        engine::figuresOf(on.device, on.picture, &placed, measures::Columns::defaults(Detail::Full))
            .get()
            .statistics;
    for (std::size_t i = 0; i < regions.size(); ++i) {
        const auto own = std::span(figures).subspan(i * rules, rules);
        regions[i]->disagreement = share(Disagreement{gl::Device::texturesOf(shown.each()[i]),
                                                      marks[i].parts[0].bitmap->count(),
                                                      {own.begin(), own.end()}});
    }
}

} // namespace txs::viewer
