#include "viewer/background/object_stages.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/overlaps.hpp"
#include "core/rasterize.hpp"
#include "document/numbering.hpp"
#include "engine/objects/conditions.hpp"
#include "filters/catalogue.hpp"
#include "viewer/background/mistake.hpp"

namespace txs::viewer {
namespace {

/// A few hot pixels would squeeze the rest into one bar, so the last bar takes them in.
document::Spread barsOf(const finders::LevelHistogram& histogram) {
    constexpr std::size_t mostBars = 136;
    const std::vector<std::uint64_t>& counts = histogram.counts;
    if (counts.empty()) {
        return {};
    }
    const std::uint64_t spare =
        std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}) / 20000;
    std::size_t used = counts.size();
    for (std::uint64_t above = 0; used > 2 && above + counts[used - 1] <= spare; --used) {
        above += counts[used - 1];
    }
    const std::size_t each = (used + mostBars - 1) / mostBars;
    document::Spread bars{std::vector<double>((used + each - 1) / each)};
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        bars.counts[std::min(bin / each, bars.counts.size() - 1)] +=
            static_cast<double>(counts[bin]);
    }
    bars.range = {histogram.first,
                  histogram.first +
                      histogram.step * static_cast<double>(each * bars.counts.size())};
    bars.whole = histogram.step == 1;
    return bars;
}

SharedSpans spansOfEach(std::span<const Region> regions, Size frame) {
    SharedSpans all;
    for (const Region& region : regions) {
        const bool found = region.parts.size() == 1 && region.parts.front().bitmap;
        all.push_back(found ? region.parts.front().bitmap
                            : share(rasterize(region, Rect::of(frame))));
    }
    return all;
}

/// For each mask, the first layer that holds none which it touches.
std::vector<unsigned> layerNumbers(const SharedSpans& masks) {
    std::vector<const SpanMask*> each;
    std::vector<SpanMask> widened;
    for (const std::shared_ptr<const SpanMask>& mask : masks) {
        each.push_back(mask.get());
        widened.push_back(unite(std::array{mask->moved(1, 0), mask->moved(0, 1)}));
    }
    std::vector<const SpanMask*> neighbours;
    std::ranges::transform(widened, std::back_inserter(neighbours),
                           [](const SpanMask& mask) { return &mask; });
    std::vector<std::pair<std::uint32_t, std::uint32_t>> touching;
    for (const Overlap& pair : overlaps(each, neighbours).pairs) {
        touching.emplace_back(std::max(pair.first, pair.second), std::min(pair.first, pair.second));
    }
    std::ranges::sort(touching);
    constexpr unsigned mostLayers = 8;
    std::vector<unsigned> layers(masks.size());
    unsigned taken = 0;
    for (std::size_t at = 0; at < touching.size(); ++at) {
        const auto [later, earlier] = touching[at];
        taken = (at > 0 && touching[at - 1].first == later ? taken : 0) |
                (earlier < later ? 1U << layers[earlier] : 0);
        layers[later] = std::min(static_cast<unsigned>(std::countr_one(taken)), mostLayers - 1);
    }
    return layers;
}

bool remakesChannels(FilterChain chain, const ImageFormat& format) {
    // Their images are not at hand, and they leave the channels as they are.
    std::erase_if(chain, [](const FilterStep& step) { return !step.images.empty(); });
    bool remakes = false;
    mistakeIn([&] {
        remakes = std::ranges::any_of(filters::plan(chain, format),
                                      [](const FilterPlan& plan) { return !plan.sources.empty(); });
    });
    return remakes;
}

Region asOneRegion(std::vector<Span> spans) {
    return Region::ofPixels(SpanMask::fromSpans(std::move(spans)));
}

} // namespace

OutlineLayers layersOf(const SharedSpans& masks, Size frame, gl::Device& screen) {
    const std::vector<unsigned> numbers = layerNumbers(masks);
    std::vector<std::vector<Span>> spans(masks.empty() ? 0 : std::ranges::max(numbers) + 1);
    for (std::size_t index = 0; index < masks.size(); ++index) {
        std::vector<Span>& layer = spans[numbers[index]];
        layer.insert(layer.end(), masks[index]->spans.begin(), masks[index]->spans.end());
    }
    OutlineLayers layers;
    for (std::vector<Span>& layer : spans) {
        const device::Masks drawn =
            screen.rasterize(std::array{asOneRegion(std::move(layer))}, frame);
        layers.push_back(gl::Device::texturesOf(drawn.each().front()));
    }
    return layers;
}

bool leavesRegionsAlone(const RegionRecipe& recipe) {
    return !recipe.grows() && recipe.where.empty() &&
           (!recipe.objects || (recipe.anywhere && !recipe.within && !recipe.perRegion));
}

std::optional<std::size_t> FoundObjects::at(int x, int y) const {
    const auto holds = [&](const Span& span) {
        return span.y == y && span.begin <= x && x < span.end;
    };
    for (std::size_t index = 0; index < bounds.size(); ++index) {
        if (!intersect(bounds[index], {x, y, 1, 1}).empty() &&
            std::ranges::any_of(spans[index]->spans, holds)) {
            return index;
        }
    }
    return std::nullopt;
}

void ObjectStages::clear() {
    finder_.reset();
    prepared_.reset();
    frame_.reset();
    std::apply([](auto&... stages) { (stages.clear(), ...); },
               std::tie(shown_, sought_, tested_, found_));
}

std::vector<Region> ObjectStages::findInside(const RegionRecipe& recipe,
                                             std::optional<SpanMask> inside, device::Device& host,
                                             SearchedPicture& searched) {
    const ObjectSpec& spec = *recipe.objects;
    if (!prepared_) {
        prepared_ = engine::prepared(*frame_, frame_->withImages(preparedBy_), host);
    }
    searched.channels = prepared_->pixels.format.channels;
    searched.remade = remakesChannels(preparedBy_, frame_->format());
    searched.channel = engine::channelOf(spec, *prepared_);
    if (!finder_ || !finder_->suits(spec) || finder_->inside() != inside) {
        finder_.emplace(*prepared_, spec, host, std::move(inside));
    }
    searched.level = finder_->level(spec);
    searched.bars = searched.level ? barsOf(finder_->histogram()) : document::Spread{};
    return finder_->find(spec);
}

ObjectStages::Sought ObjectStages::seek(const Request& request, const RegionRecipe& recipe,
                                        const HostDevices& devices) {
    if (frame_ != request.frame || preparedBy_ != recipe.prepare) {
        finder_.reset();
        prepared_.reset();
        frame_ = request.frame;
        preparedBy_ = recipe.prepare;
    }
    Sought sought;
    std::vector<Region> given = document::regionsOf(request.items);
    const auto own = static_cast<std::ptrdiff_t>(
        recipe.objects && leavesRegionsAlone(recipe) ? given.size() : 0);
    sought.error = mistakeIn([&] {
        sought.candidates = engine::candidatesOf(
            *frame_, std::move(given), recipe, devices.host, [&](std::optional<SpanMask> inside) {
                return findInside(recipe, std::move(inside), devices.host, sought.searched);
            });
        std::vector<Region>& regions = sought.candidates.regions;
        regions.erase(regions.begin(), regions.begin() + own);
    });
    if (recipe.within || (recipe.perRegion && recipe.grows())) {
        const Size size = frame_->pixels.format.size();
        sought.parentSpans = spansOfEach(sought.candidates.parents, size);
        if (devices.screen != nullptr) {
            sought.parentLayers = layersOf(sought.parentSpans, size, *devices.screen);
        }
    }
    return sought;
}

FoundObjects ObjectStages::choose(const Request& request, const RegionRecipe& recipe,
                                  const measures::Columns& columns,
                                  const HostDevices& devices) const {
    const std::vector<Region>& candidates = sought_->candidates.regions;
    FoundObjects found{sought_->searched, sought_->error + tested_->error};
    found.parentSpans = sought_->parentSpans;
    found.layers.parents = sought_->parentLayers;
    if (!found.error.empty()) {
        return found;
    }
    const auto& [findings, channel] = tested_->figures;
    std::vector<bool> meets(candidates.size(), columns.empty());
    if (!columns.empty() && !candidates.empty()) {
        for (const std::size_t index :
             engine::meeting(engine::conditionsOn(recipe, false), findings, columns, channel)) {
            meets[index] = true;
        }
    }
    if (const measures::Column* column = columns.find(request.objectView.spreadColumn)) {
        std::vector<double> values;
        for (std::size_t index = 0; index < candidates.size(); ++index) {
            values.push_back(measures::toNumber(column->cell(findings.reading(index, channel))));
        }
        found.spread = document::Spread::of(values);
    }
    std::vector<Region> dropped;
    for (std::size_t index = 0; index < candidates.size(); ++index) {
        (meets[index] ? found.regions : dropped).push_back(candidates[index]);
    }
    found.candidates = candidates.size();
    found.kept = found.regions.size();

    const Size size = frame_->pixels.format.size();
    found.spans = found.keptSpans = spansOfEach(found.regions, size);
    found.droppedSpans = spansOfEach(dropped, size);
    if (recipe.objects && recipe.perRegion) {
        found.regions =
            engine::countedParents(sought_->candidates.parents, found.regions, recipe,
                                   frame_->withPixelSize(request.setup.pixelSize), devices.host);
        found.spans = spansOfEach(found.regions, size);
    }
    std::vector<Span> all;
    for (const std::shared_ptr<const SpanMask>& own : found.spans) {
        found.bounds.push_back(own->bounds());
        all.insert(all.end(), own->spans.begin(), own->spans.end());
    }
    found.all = share(asOneRegion(std::move(all)));
    if (devices.screen != nullptr) {
        found.layers.kept = layersOf(found.keptSpans, size, *devices.screen);
        found.layers.dropped = layersOf(found.droppedSpans, size, *devices.screen);
        found.pixels = devices.worker.rasterize(std::span(found.all.get(), 1), size).each().front();
    }
    return found;
}

const std::shared_ptr<const FoundObjects>&
ObjectStages::update(const Request& request, const FilterChain& chain, const HostDevices& devices) {
    const RegionRecipe recipe = request.setup.withoutIdleParts();
    // The histogram of drawn regions comes before any condition on them.
    if (recipe.empty() && request.objectView.spreadColumn.empty()) {
        clear();
        return *found_;
    }
    RegionRecipe untested = recipe;
    untested.where.clear();
    sought_.update(
        {request.frame, untested,
         recipe.objects && leavesRegionsAlone(recipe) ? document::ItemList() : request.items,
         document::highestNumber(request.items)},
        [&] { return seek(request, recipe, devices); });

    measures::Columns columns;
    const std::string& spread = request.objectView.spreadColumn;
    const std::string unknown = mistakeIn([&] {
        columns = engine::columnsOf(engine::conditionsOn(recipe, false));
        columns = spread.empty() ? columns : columns.with(spread);
    });
    tested_.update({sought_.revision(), columns, chain, request.setup.pixelSize}, [&] {
        Tested tested{.error = unknown};
        if (const std::vector<Region>& regions = sought_->candidates.regions;
            !columns.empty() && !regions.empty()) {
            tested.error = mistakeIn([&] {
                tested.figures = engine::figuresToTest(
                    regions, columns, recipe, frame_->withPixelSize(request.setup.pixelSize),
                    !engine::hasShader(chain)   ? devices.host
                    : devices.screen != nullptr ? *devices.screen
                                                : devices.worker,
                    {frame_->withImages(chain)});
            });
        }
        return tested;
    });
    found_.update({tested_.revision(), recipe.where, spread},
                  [&] { return share(choose(request, recipe, columns, devices)); });
    return *found_;
}

std::shared_ptr<const PreparedPicture> ObjectStages::preparedPicture(const Request& request,
                                                                     const HostDevices& devices) {
    if (!request.objectView.showsPrepared || !prepared_ || !request.setup.objects) {
        shown_.clear();
        return nullptr;
    }
    shown_.update(prepared_, [&] {
        Image scratch;
        return share(PreparedPicture{
            gl::Device::texturesOf(devices.screen->import(prepared_->pixels, prepared_)),
            engine::autoWindows(prepared_->withNanForMissing(scratch))});
    });
    return *shown_;
}

} // namespace txs::viewer
