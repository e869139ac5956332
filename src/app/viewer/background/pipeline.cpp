#include "viewer/background/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "device/trip.hpp"
#include "document/shapes.hpp"
#include "engine/devices.hpp"
#include "filters/catalogue.hpp"
#include "viewer/background/studies.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {
namespace {

template <typename Value> std::shared_ptr<const Value> share(Value value) {
    return std::make_shared<const Value>(std::move(value));
}

/// The message, if the work fails through something that the user wrote. Else empty.
template <typename Work> std::string mistakeIn(const Work& work) {
    try {
        work();
        return {};
    } catch (const Cancelled&) {
        throw;
    } catch (const DeviceError&) {
        throw;
    } catch (const Error& error) {
        return error.what();
    }
}

bool sameSteps(const FilterChain& a, const FilterChain& b) {
    return std::ranges::equal(a, b, [](auto& left, auto& right) {
        return left.name == right.name && left.enabled == right.enabled;
    });
}

void forgetTimings(Results& results, StageKind kind) {
    std::erase_if(results.timings, [&](auto& stage) { return stage.kind == kind; });
}

} // namespace

Pipeline::Pipeline(Hooks hooks, int textureLimit, int threads, Timeline* trace)
    : hooks_(std::move(hooks)), trace_(trace),
      screen_({threads, &timeline_, textureLimit, hooks_.cancelled}) {}

device::Device& Pipeline::deviceNamed(const std::string& kind) {
    if (kind.empty() || kind == screen_.info().kind) {
        return screen_;
    }
    if (!others_.contains(kind)) {
        others_.emplace(kind, engine::findDeviceKind(kind)->open(std::nullopt, screen_.options()));
    }
    return *others_.at(kind);
}

Pipeline::Picture Pipeline::pictureOf(const device::Frame& frame) {
    const device::Frame shown = device::transfer(*worker_, frame, screen_);
    return {frame, shown, gl::Device::texturesOf(shown)};
}

void Pipeline::clearStages() {
    results_ = {.serial = results_.serial};
    std::apply([](auto&... stages) { (stages.clear(), ...); },
               std::tie(source_, masks_, filtered_, processed_));
}

void Pipeline::evaluate(const Request& request, std::uint64_t serial) {
    results_.serial = serial;
    results_.complete = false;
    results_.failure.clear();
    try {
        request.frame ? runStages(request) : clearStages();
        results_.complete = !hooks_.superseded();
    } catch (const Cancelled&) {
        screen_.finish();
        timeline_.takeEvents();
        return;
    } catch (const std::exception& error) {
        // Nothing half done may pass for a figure, and the next request starts afresh.
        clearStages();
        results_.complete = true;
        results_.frame = request.frame;
        results_.failure = request.frame->path + ": " + messageOf(error);
    }
    publish();
}

void Pipeline::runStages(const Request& request) {
    updateSource(request);
    updateMasks(request);
    updateFiltered(request.recipe);
    updateProcessed(request.recipe);
    measureRegions();
    if (request.disagreement) {
        findDisagreements();
    }
    publish();

    // Figures of the whole frame give way to the next edit, unless there are none to show.
    if (!results_.whole || !(request.dragging || hooks_.superseded())) {
        if (whole_.update(processed_.revision(), [&] {
                return share(worker_->measure(processed_->working, Detail::Full).get());
            })) {
            results_.whole = *whole_;
            publish();
        }
    }
    updateHistogram(request);
    runStudies(request);
}

void Pipeline::updateSource(const Request& request) {
    const Frame& frame = *request.frame;
    device::Device& wanted = deviceNamed(request.device);
    if (std::exchange(worker_, &wanted) != &wanted || !source_->working ||
        source_->working.format() != frame.image.format()) {
        const FilterChain lastGood = filtered_->chain;
        clearStages();
        filtered_.update({}, [&] { return Filtered{{}, lastGood}; });
    }
    const bool loaded = source_.update(request.frame, [&] {
        if (!frame.decoding.name.empty()) {
            timeline_.record(frame.decoding);
        }
        return pictureOf(worker_->import(frame.image.view(), request.frame));
    });
    if (loaded) {
        results_.frame = request.frame;
        results_.source = source_->textures;
        results_.processed.reset();
        if (!results_.whole && engine::abilitiesFor(request.recipe.chain).filters) {
            // The picture need not wait for a slow chain.
            publish();
        }
    }
}

/// `made` are the worker's masks of these regions, if it has made them.
std::vector<std::shared_ptr<const gl::RegionMask>>
Pipeline::showMasks(std::span<const Region> regions, const device::Masks& made) {
    const device::Masks masks = worker_ == &screen_ && !made.each().empty()
                                    ? made
                                    : screen_.rasterize(regions, source_->working.format().size());
    std::vector<std::shared_ptr<const gl::RegionMask>> shown;
    for (const device::Mask& mask : masks.each()) {
        shown.push_back(gl::Device::texturesOf(mask));
    }
    return shown;
}

void Pipeline::updateMasks(const Request& request) {
    const Size size = source_->working.format().size();
    std::vector<RegionResult> regions;
    regions.reserve(request.items.size());
    std::vector<RegionResult*> edited;
    std::vector<Region> shapes;
    for (const document::Item& item : request.items) {
        const RegionResult* known = results_.find(item.id);
        const Region* before = known != nullptr ? known->item.region.get() : nullptr;
        const bool same = before == item.region.get() ||
                          (before != nullptr && before->rule == item.region->rule &&
                           before->parts == item.region->parts);
        RegionResult& region = regions.emplace_back(same ? *known : RegionResult{});
        region.item = item;
        if (!same) {
            edited.push_back(&region);
            shapes.push_back(*item.region);
        }
    }
    const device::Masks made = worker_->rasterize(shapes, size);
    const auto shown = showMasks(shapes, made);
    for (std::size_t i = 0; i < edited.size(); ++i) {
        edited[i]->pixels = made.each()[i];
        edited[i]->mask = shown[i];
    }
    results_.regions = std::move(regions);
    std::vector<device::Mask> all;
    for (const RegionResult& region : results_.regions) {
        all.push_back(region.pixels);
    }
    masks_.update(all, [&] { return device::Masks(size, all); });
}

void Pipeline::updateFiltered(const Recipe& recipe) {
    filtered_.update({source_.revision(), recipe.chain, recipe.stage}, [&] {
        const device::Frame& source = source_->working;
        Filtered result{source, {}};
        const auto run = [&](const FilterChain& chain) {
            return mistakeIn([&] {
                const RecipePlan plan = filters::planRecipe({chain, recipe.stage}, source.format());
                result = {device::apply(*worker_, source, {}, plan), chain};
            });
        };
        results_.chainError = run(recipe.chain);
        if (!results_.chainError.empty()) {
            run(filtered_->chain);
        }
        if (!sameSteps(result.chain, filtered_->chain)) {
            forgetTimings(results_, StageKind::Filter);
        }
        return result;
    });
}

void Pipeline::updateProcessed(const Recipe& recipe) {
    const bool limited = recipe.limitToRegions && engine::abilitiesFor(filtered_->chain).filters;
    const bool changed = plan_.update({filtered_.revision(), limited, recipe.fill}, [&] {
        return filters::planRecipe({filtered_->chain, recipe.stage, limited, recipe.fill},
                                   source_->working.format());
    });
    // What a region holds never depends on another's shape, so a mask alone clears no figures.
    for (std::size_t i = 0; changed && i < results_.regions.size(); ++i) {
        results_.regions[i].statistics.reset();
        results_.regions[i].disagreement.reset();
    }
    if (!recipe.fill) {
        forgetTimings(results_, StageKind::Fill);
    }
    processed_.update({plan_.revision(), limited || recipe.fill ? masks_.revision() : 0}, [&] {
        device::Frame frame;
        RecipePlan plan = *plan_;
        const auto run = [&] {
            frame = device::apply(*worker_, source_->working, *masks_, plan, filtered_->frame);
        };
        results_.fillError = mistakeIn(run);
        if (!frame) {
            plan.fill.reset();
            run();
        }
        if (!processed_->working || processed_->working.format() != frame.format()) {
            results_.whole.reset();
            results_.histogram.reset();
            results_.sums.reset();
        }
        return frame == source_->working ? *source_ : pictureOf(frame);
    });
    results_.processed = processed_->textures;
}

void Pipeline::measureRegions() {
    std::vector<device::Mask> unmeasured;
    for (const RegionResult& region : results_.regions) {
        if (!region.statistics) {
            unmeasured.push_back(region.pixels);
        }
    }
    if (unmeasured.empty()) {
        return;
    }
    std::vector<Statistics> figures =
        worker_->measure(processed_->working, {masks_->frame(), std::move(unmeasured)}).get();
    auto next = figures.begin();
    for (RegionResult& region : results_.regions) {
        if (!region.statistics) {
            region.statistics = share(std::move(*next++));
        }
    }
}

void Pipeline::updateHistogram(const Request& request) {
    const RegionResult* region = results_.find(request.histogramRegion);
    if (region == nullptr && !whole_.holds(processed_.revision())) {
        return;
    }
    const device::Mask mask = region != nullptr ? region->pixels : device::Mask();
    const Rect frame = Rect::of(masks_->frame());
    try {
        histogram_.update({processed_.revision(), mask}, [&] {
            // The first one sets the contrast, so it does not give way to a stack that is playing.
            return share(countValues(
                *worker_, processed_->working, mask,
                region != nullptr ? intersect(pixelBounds(*region->item.region), frame) : frame,
                region != nullptr ? *region->statistics : **whole_,
                results_.histogram ? hooks_.superseded : hooks_.edited));
        });
        results_.histogram = *histogram_;
        results_.histogramFrame = results_.frame;
    } catch (const Cancelled&) {
        // Its parts would pass for the time of a whole one.
        screen_.finish();
        timeline_.takeEvents();
    }
}

void Pipeline::runStudies(const Request& request) {
    const auto idle = [&] { return !request.dragging && !hooks_.superseded(); };
    if (request.sums && idle()) {
        sums_.update(processed_.revision(), [&] {
            publish();
            return share(sumByEachMethod(screen_, processed_->shown));
        });
        results_.sums = *sums_;
    }
    if (!request.rival) {
        comparison_.clear();
        results_.comparison.reset();
    } else if (idle()) {
        comparison_.update({processed_.revision(), *request.rival}, [&] {
            publish();
            Request sound = request;
            sound.recipe.chain = filtered_->chain;
            Comparison comparison;
            comparison.error = mistakeIn([&] {
                comparison = compare(*worker_, deviceNamed(request.rival->onCpu ? "cpu" : ""),
                                     screen_, sound);
            });
            return share(std::move(comparison));
        });
        results_.comparison = *comparison_;
    }
}

void Pipeline::findDisagreements() {
    const Size size = masks_->frame();
    std::vector<RegionResult*> regions;
    std::vector<Region> others;
    std::vector<Region> marks;
    for (RegionResult& region : results_.regions) {
        if (!region.disagreement) {
            regions.push_back(&region);
            Region& other = others.emplace_back(*region.item.region);
            other.rule = other.rule == FillRule::OpenCv ? FillRule::Center : FillRule::OpenCv;
            marks.push_back(
                {.parts = {{.bitmap = share(document::ruleDisagreement(other, size))}}});
        }
    }
    if (regions.empty()) {
        return;
    }
    const auto shown = showMasks(marks);
    const std::vector<Statistics> figures =
        worker_->measure(processed_->working, worker_->rasterize(others, size)).get();
    for (std::size_t i = 0; i < regions.size(); ++i) {
        regions[i]->disagreement =
            share(Disagreement{shown[i], marks[i].parts[0].bitmap->count(), figures[i]});
    }
}

void Pipeline::publish() {
    results_.clock = worker_->clock();
    worker_->finish();
    screen_.finish();
    const std::vector<StageEvent> events = timeline_.takeEvents();
    document::recordRun(results_.timings, events);
    for (std::size_t i = 0; trace_ != nullptr && i < events.size(); ++i) {
        trace_->record(events[i]);
    }
    hooks_.publish(results_);
}

} // namespace txs::viewer
