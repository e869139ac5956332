#include "viewer/background/region_stages.hpp"

#include <utility>

#include "document/shapes.hpp"
#include "measures/findings.hpp"
#include "viewer/background/cached.hpp"

namespace txs::viewer {

void rasterizeRegions(const std::vector<document::Item>& items, Size size, device::Device& worker,
                      gl::Device& screen, Results& results) {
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
        if (before != nullptr && before->processed != item.region->processed) {
            region.statistics.reset();
            region.disagreement.reset();
        }
        region.item = item;
        if (!same) {
            edited.push_back(&region);
            shapes.push_back(*item.region);
        }
    }
    const device::Masks made = worker.rasterize(shapes, size);
    const device::Masks shown = &worker == &screen ? made : screen.rasterize(shapes, size);
    for (std::size_t i = 0; i < edited.size(); ++i) {
        edited[i]->pixels = made.each()[i];
        edited[i]->shown = shown.each()[i];
        edited[i]->mask = gl::Device::texturesOf(shown.each()[i]);
    }
    results.regions = std::move(regions);
}

void measureRegions(const ProcessedFrame& on, Results& results) {
    std::vector<device::Mask> unmeasured;
    for (const RegionResult& region : results.regions) {
        if (!region.statistics) {
            unmeasured.push_back(region.pixels);
        }
    }
    if (unmeasured.empty()) {
        return;
    }
    std::vector<Statistics> figures =
        on.worker.measure(on.working, {on.working.format().size(), std::move(unmeasured)}).get();
    auto next = figures.begin();
    for (RegionResult& region : results.regions) {
        if (!region.statistics) {
            region.statistics = share(std::move(*next++));
        }
    }
}

void measureColumns(const Request& request, const ProcessedFrame& on, Results& results) {
    const io::ImageInfo::SeriesPlace series =
        request.frame->info().seriesOf(request.frame->position.frame);
    results.place = measures::Place::of(series.metadata, series.frame, series.frames);
    if (const std::optional<PixelSize>& given = request.setup.pixelSize) {
        results.place.pixel = given->unit.empty() ? PixelSize{} : *given;
    }
    const bool others = std::exchange(results.columns, request.columns) != request.columns;
    const bool onScreen = !request.device.can().covers(measures::abilitiesFor(request.columns));
    std::vector<RegionResult*> stale;
    std::vector<device::Mask> each;
    for (RegionResult& region : results.regions) {
        if (others || !region.further || region.further->beside != region.statistics) {
            stale.push_back(&region);
            each.push_back(onScreen ? region.shown : region.pixels);
        }
    }
    if (stale.empty()) {
        return;
    }
    // The totals are known already.
    std::vector<std::string> names;
    for (const measures::Column& column : request.columns.each()) {
        if (const measures::Need need = column.definition->need;
            need != measures::Need::Sums && need != measures::Need::Spread) {
            names.push_back(column.name);
        }
    }
    const device::Masks masks(on.working.format().size(), std::move(each));
    const measures::Findings found =
        measures::measure(onScreen ? on.screen : on.worker, onScreen ? on.shown : on.working,
                          &masks, measures::Columns(names))
            .get();
    for (std::size_t i = 0; i < stale.size(); ++i) {
        stale[i]->further = share(FurtherFigures{
            stale[i]->statistics, found.tallies.empty() ? Tallies() : found.tallies[i],
            found.moments.empty() ? Moments() : found.moments[i]});
    }
}

void findDisagreements(const ProcessedFrame& on, Results& results) {
    constexpr std::size_t rules = std::size(everyFillRule);
    const Size size = on.working.format().size();
    std::vector<RegionResult*> regions;
    std::vector<Region> others;
    std::vector<Region> marks;
    for (RegionResult& region : results.regions) {
        if (!region.disagreement) {
            regions.push_back(&region);
            for (const FillRule rule : everyFillRule) {
                document::setRule(others.emplace_back(*region.item.region), rule);
            }
            marks.push_back({.parts = {{.bitmap = share(document::ruleDisagreement(
                                            *region.item.region, size))}}});
        }
    }
    if (regions.empty()) {
        return;
    }
    const device::Masks shown = on.screen.rasterize(marks, size);
    const std::vector<Statistics> figures =
        on.worker.measure(on.working, on.worker.rasterize(others, size)).get();
    for (std::size_t i = 0; i < regions.size(); ++i) {
        const auto own = std::span(figures).subspan(i * rules, rules);
        regions[i]->disagreement = share(Disagreement{gl::Device::texturesOf(shown.each()[i]),
                                                      marks[i].parts[0].bitmap->count(),
                                                      {own.begin(), own.end()}});
    }
}

} // namespace txs::viewer
