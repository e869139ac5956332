#include "viewer/background/large/large_stages.hpp"

#include <array>

#include "core/rasterize.hpp"
#include "viewer/background/large/exact_figures.hpp"
#include "viewer/background/mistake.hpp"
#include "viewer/background/scores.hpp"
#include "viewer/background/studies.hpp"

namespace txs::viewer {
namespace {

std::vector<engine::Window> windowsOf(const Patch& patch) {
    Image scratch;
    return engine::autoWindows(
        engine::Picture{.pixels = patch.pixels.view(), .missing = patch.missing}.withNanForMissing(
            scratch));
}

/// Of those of its pixels, in its level's positions, or else of all.
HistogramResult histogramOf(const Patch& patch, const std::optional<SpanMask>& inside, int channel,
                            device::Device& host) {
    const engine::Processed picture{host.import(patch.pixels.view()), patch.missing};
    const std::array region{
        Region::ofPixels(inside.value_or(SpanMask()).moved(-patch.area.x, -patch.area.y))};
    const engine::PlacedRegions placed = engine::place(host, region, nullptr, patch.area.size());
    const measures::Findings found = engine::figuresOf(host, picture, inside ? &placed : nullptr,
                                                       measures::Columns::defaults(Detail::Full))
                                         .get();
    return countValues(host, picture, inside ? placed.zones.all.each().front() : device::Mask(),
                       Rect::of(patch.area.size()), found.statistics.front(), channel,
                       [] { return false; });
}

void takeFigures(const Request& request, Results& results) {
    const ExactFigures& exact = *request.exact;
    results.regions.clear();
    for (const document::Item& item : request.items) {
        RegionResult& region = results.regions.emplace_back(RegionResult{item, item.region});
        if (const auto known = exact.regions->find(item.id);
            known != exact.regions->end() && measureAlike(*known->second.region, *item.region)) {
            region.statistics = known->second.statistics;
            region.further = known->second.further;
        }
    }
    results.columns = request.columns;
    results.whole = exact.whole;
    results.objects = exact.objects;
    results.line = exact.line;
}

/// A frame that fits in memory is about to be read whole for them.
void refuseComparisons(const Request& request, Results& results) {
    const Frame& frame = *request.frame;
    results.comparison = {};
    if (request.rival && !frame.fitsInMemory()) {
        results.comparison.error = frame.whyNot("comparing");
    }
    results.score =
        request.scored && !frame.fitsInMemory()
            ? share(FrameScore{.position = frame.position, .error = frame.whyNot("scoring")})
            : nullptr;
}

} // namespace

LargeStages::Picture LargeStages::pictureOf(const Request& request, Treatment treatment,
                                            const HostDevices& devices,
                                            engine::StepImageCache& images) const {
    FilterChain& chain = treatment.recipe.chain;
    request.device.checkCanRun(chain);
    images.load(chain, *request.frame->options);
    // Tiles are decoded on the CPU, and their samples are wanted there, so a card would gain
    // little.
    device::Device& device = engine::hasShader(chain) ? *devices.screen : devices.host;
    const auto before = [this](const Rect&) {
        if (hooks_.cancelled()) {
            throw Cancelled();
        }
    };
    return std::make_shared<Sharpener>(
        std::make_unique<TreatedLevels>(request.frame, std::move(treatment), device, before),
        *devices.screen);
}

LargeStages::Treated LargeStages::treat(const Request& request, const Treatment& treatment,
                                        const HostDevices& devices) {
    Treated made;
    const auto attempt = [&](const FilterChain& chain, bool fills) {
        Treatment tried = treatment;
        tried.recipe.chain = chain;
        tried.recipe.fill = fills ? tried.recipe.fill : std::nullopt;
        return tried.idle() ? std::string() : mistakeIn([&] {
            made.picture = pictureOf(request, std::move(tried), devices, stepImages_);
        });
    };
    const auto withOrWithoutFill = [&](const FilterChain& chain) {
        std::string error = attempt(chain, true);
        if (!error.empty() && treatment.recipe.fill) {
            std::string ofChain = attempt(chain, false);
            made.fillError = ofChain.empty() ? error : "";
            return ofChain;
        }
        return error;
    };
    made.chainError = withOrWithoutFill(treatment.recipe.chain);
    if (made.chainError.empty()) {
        lastGood_ = treatment.recipe.chain;
    } else {
        withOrWithoutFill(lastGood_);
    }
    return made;
}

void LargeStages::updatePictures(const Request& request, const HostDevices& devices) {
    source_.update(request.frame,
                   [&] { return pictureOf(request, {}, devices, preparingImages_); });
    const std::shared_ptr<const ObjectFigures>& objects = request.exact->objects;
    const Treatment treatment = treatmentOf(request, objects ? objects->found.get() : nullptr);
    treated_.update({{request.frame, treatment}, request.device},
                    [&] { return treat(request, treatment, devices); });
    if (request.objectView.showsPrepared && request.setup.objects) {
        const Treatment preparing{{request.setup.prepare}};
        prepared_.update({request.frame, preparing}, [&] {
            // The objects' panel tells what is wrong with it.
            Picture picture;
            mistakeIn([&] { picture = pictureOf(request, preparing, devices, preparingImages_); });
            return picture;
        });
    } else {
        prepared_.clear();
        preparedShown_.clear();
    }
    for (const Picture& picture : {*source_, treated_->picture, *prepared_}) {
        if (picture) {
            picture->follow();
        }
    }
}

void LargeStages::aim(const Request& request) {
    const document::Sight& sight = request.sight;
    // The status bar gives the stored values beside the result's.
    const bool wanted = !treated_->picture || request.showsSource || !sight.isSharpAt(2);
    (*source_)->aim(wanted ? sight.ofImage : Rect{}, sight);
    if (const Picture& treated = treated_->picture) {
        treated->aim(treated->levels().ground().movement ? sight.ofResult : sight.ofImage, sight);
    }
    if (*prepared_) {
        (*prepared_)->aim(sight.ofImage, sight);
    }
}

void LargeStages::showPictures(const Request& request, Results& results) const {
    results.frame = request.frame;
    results.sharpened = {(*source_)->shown(), result().shown()};
    results.source = results.sharpened[0]->levels.front().image;
    results.processed = results.sharpened[1]->levels.front().image;
    results.prepared = *preparedShown_;
    if (*prepared_) {
        results.sharpened.push_back((*prepared_)->shown());
    }
    const TreatedLevels& levels = result().levels();
    results.ground = levels.ground();
    results.place =
        engine::placeAfter(request.frame->withPixelSize(request.setup.pixelSize), levels.plan());
    results.chainError = treated_->chainError;
    results.fillError = treated_->fillError;
}

void LargeStages::updateHistogram(const Request& request, device::Device& host, Results& results) {
    const std::shared_ptr<const Sharpened> shown = result().shown();
    const RegionResult* selected = results.find(request.histogramRegion);
    const std::shared_ptr<const Region> region =
        selected != nullptr ? selected->item.region : nullptr;
    if (region && request.dragging && results.histogram) {
        return;
    }
    histogram_.update({shown->overview, region, request.histogramChannel}, [&] {
        const auto of = [&](const Patch& patch, const std::optional<SpanMask>& inside,
                            double scale) {
            HistogramResult counted = histogramOf(patch, inside, request.histogramChannel, host);
            counted.scale = scale;
            return share(std::move(counted));
        };
        TreatedLevels& levels = result().levels();
        const Region placed = region ? levels.ground().follow(*region) : Region();
        const Rect box = intersect(pixelBounds(placed), Rect::of(levels.ground().frame));
        std::shared_ptr<const HistogramResult> counted;
        // A damaged tile is told of where it is shown or measured.
        mistakeIn([&] {
            if (!box.empty()) {
                const TreatedLevel& level =
                    levels.finestWithin(box, request.frame->pyramid->overviewPixels());
                const Rect area = document::areaAtScale(box, level.scale(), level.size());
                counted = of(level.run(area),
                             rasterize(document::regionAtScale(placed, level.scale()), area),
                             level.source().scale);
            }
        });
        return counted ? counted
                       : of(*shown->overview, region ? std::optional(SpanMask()) : std::nullopt,
                            shown->levels.front().sourceScale);
    });
    results.histogram = *histogram_;
    results.histogramFrame = request.frame;
}

void LargeStages::run(const Request& request, const HostDevices& devices, Results& results) {
    // A picture that is soon sharp is not shown blurred first, or each step of a slider would
    // flash.
    constexpr double patience = 0.15;
    constexpr double betweenShowings = 0.1;
    const double start = nowSeconds();
    double nextShowing = results.source ? start + patience : 0;
    updatePictures(request, devices);
    takeFigures(request, results);
    refuseComparisons(request, results);
    const std::shared_ptr<const Patch> overview = result().shown()->overview;
    if (request.windows) {
        windows_.update(overview, [&] { return share(windowsOf(*overview)); });
    }
    results.windows = request.windows ? *windows_ : nullptr;
    if (*prepared_) {
        const std::shared_ptr<const Sharpened> shown = (*prepared_)->shown();
        preparedShown_.update(shown->overview, [&] {
            return share(PreparedPicture{shown->levels.front().image, windowsOf(*shown->overview)});
        });
    } else {
        preparedShown_.clear();
    }
    updateHistogram(request, devices.host, results);
    masks_.update(request, *devices.screen, results);
    if (!result().shown()->surveying.empty()) {
        // Aiming at another level may take long.
        showPictures(request, results);
        hooks_.publish();
    }
    aim(request);
    for (Sharpener* picture : {prepared_->get(), &result(), source_->get()}) {
        for (bool more = picture != nullptr; more; more = picture->step()) {
            if (nowSeconds() < nextShowing) {
                continue;
            }
            showPictures(request, results);
            if (hooks_.superseded()) {
                return;
            }
            hooks_.publish();
            nextShowing = nowSeconds() + betweenShowings;
        }
    }
    showPictures(request, results);
}

} // namespace txs::viewer
