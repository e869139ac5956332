#include "viewer/background/pipeline.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/span_algebra.hpp"
#include "document/shapes.hpp"
#include "engine/devices.hpp"
#include "filters/catalogue.hpp"
#include "viewer/background/mistake.hpp"
#include "viewer/background/studies.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {
namespace {

bool movesPixels(const FilterChain& chain) {
    return filters::firstThatMoves(chain) != nullptr;
}

bool refusesMoves(const Request& request) {
    return request.recipe.limitToRegions ||
           std::ranges::any_of(request.items, [](auto& item) { return !item.region->processed; });
}

} // namespace

Pipeline::Pipeline(Hooks hooks, int textureLimit, int threads, Timeline* trace)
    : hooks_(std::move(hooks)), trace_(trace),
      screen_(engine::withHost(*engine::findDeviceKind("gl"),
                               {threads, &timeline_, textureLimit, [this] {
                                    return idle_ ? hooks_.superseded() : hooks_.cancelled();
                                }})) {}

device::Device& Pipeline::deviceOf(const WorkDevice& choice) {
    if (choice.other == nullptr) {
        return screen_;
    }
    if (!others_.contains(choice.name())) {
        others_.emplace(choice.name(), choice.other->open(choice.number, screen_.options()));
    }
    return *others_.at(choice.name());
}

Pipeline::Twin Pipeline::twinOf(engine::Processed processed) {
    Twin twin{processed, std::move(processed)};
    twin.shown.frame = device::transfer(*worker_, twin.working.frame, screen_);
    twin.textures = gl::Device::texturesOf(twin.shown.frame);
    if (const MissingSamples& missing = twin.working.missing; !missing.empty()) {
        const std::array gaps{Region{.parts = {{.bitmap = share(unite(missing.channels))}}}};
        const device::Masks mask = screen_.rasterize(gaps, twin.shown.frame.format().size());
        twin.missing = share(MissingResult{missing, gl::Device::texturesOf(mask.each().front())});
    }
    return twin;
}

Measured Pipeline::measuredWith(const device::Abilities& needed) {
    return worker_->info().can.covers(needed)
               ? Measured{*worker_, processed_->working, &RegionResult::pixels}
               : Measured{screen_, processed_->shown, &RegionResult::shown};
}

HostStages::Devices Pipeline::hostDevices() {
    return {deviceOf({engine::deviceKinds().data()}), *worker_, &screen_};
}

void Pipeline::clearStages() {
    feedback_ = {};
    large_.reset();
    hostStages_.clear();
    passStudy_.clear();
    results_ = {.serial = results_.serial};
    std::apply([](auto&... stages) { (stages.clear(), ...); },
               std::tie(source_, movedObjects_, regions_, filtered_, processed_));
}

void Pipeline::evaluate(const Request& request, std::uint64_t serial) {
    idle_ = false;
    results_.serial = serial;
    results_.complete = false;
    results_.failure.clear();
    try {
        if (!request.rival) {
            comparer_.clear();
            results_.comparison = {};
        }
        !request.frame           ? clearStages()
        : request.frame->pyramid ? runLargeStages(request)
                                 : runStages(request);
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
    const bool againstFile = request.rival && !request.rival->side.path.empty();
    if (againstFile) {
        comparer_.readFile(request);
    }
    updateSource(request);
    updateFiltered(request);
    updateMasks(request);
    updateProcessed(request);
    if (againstFile) {
        comparer_.showFile(request, processed_->working.frame.format(), results_.comparison);
    }
    updatePasses(request);
    updateWindows(request);
    measureRegions(request, measuredWith(measures::abilitiesFor(request.columns)), results_);
    hostStages_.measure(request, hostDevices(), processed_->working, processed_.revision(),
                        results_);
    if (request.disagreement) {
        findDisagreements(measuredWith({}), screen_, results_);
    }
    publish();

    // Figures of the whole frame give way to the next edit, unless there are none to show.
    if (!results_.whole || !(request.dragging || hooks_.superseded())) {
        if (whole_.update(processed_.revision(), [&] {
                return share(engine::figuresOf(*worker_, processed_->working, nullptr,
                                               measures::Columns::defaults(Detail::Full))
                                 .get()
                                 .statistics.front());
            })) {
            results_.whole = *whole_;
            publish();
        }
    }
    updateHistogram(request);
    runStudies(request);
}

void Pipeline::runLargeStages(const Request& request) {
    if (!large_ || (results_.frame && results_.frame->format() != request.frame->format())) {
        clearStages();
        comparer_.clear();
        large_.emplace(
            LargeStages::Hooks{[this] { publish(); }, hooks_.superseded, hooks_.cancelled});
    }
    worker_ = engine::hasShader(request.recipe.chain) ? &screen_ : &hostDevices().host;
    large_->run(request, hostDevices(), results_);
}

void Pipeline::updateSource(const Request& request) {
    const Frame& frame = *request.frame;
    // A GPU would hold such samples as f32, which only a shader is worth.
    const bool wide =
        !isKernelType(frame.pixels.format.type) && !engine::hasShader(request.recipe.chain);
    device::Device& wanted = wide ? hostDevices().host : deviceOf(request.device);
    if (std::exchange(worker_, &wanted) != &wanted || !source_->working.frame ||
        (results_.frame && results_.frame->pixels.format != frame.pixels.format)) {
        const FilterChain lastGood = filtered_->chain;
        clearStages();
        filtered_.update({}, [&] { return Filtered{{}, lastGood}; });
    }
    const bool loaded = source_.update(request.frame, [&] {
        if (!frame.decoding.name.empty()) {
            timeline_.record(frame.decoding);
        }
        return twinOf({worker_->import(frame.pixels, request.frame), frame.missing});
    });
    if (loaded) {
        passStudy_.noteFrame();
        results_.frame = request.frame;
        results_.source = source_->textures;
        results_.processed.reset();
        results_.windows.reset();
        if (!results_.whole && engine::abilitiesFor(request.recipe.chain).filters) {
            // The picture need not wait for a slow chain.
            publish();
        }
    }
}

void Pipeline::updateMasks(const Request& request) {
    if (std::exchange(results_.ground, filtered_->ground) != filtered_->ground) {
        results_.regions.clear();
    }
    rasterizeRegions(request.items, *worker_, screen_, results_);
    std::vector<std::shared_ptr<const Region>> shapes;
    std::vector<device::Mask> masks;
    std::vector<Zone> zones;
    const auto add = [&](const std::shared_ptr<const Region>& region, const device::Mask& mask) {
        shapes.push_back(region);
        masks.push_back(mask);
        zones.emplace_back(mask, region->processed, request.byPosition ? region->position.c : 0);
    };
    // Otherwise the recipe's own result stands for them.
    if (leavesRegionsAlone(request.setup)) {
        for (const RegionResult& region : results_.regions) {
            add(region.placed, region.pixels);
        }
    }
    if (const FoundObjects* objects =
            hostStages_.objects.update(request, filtered_->chain, hostDevices()).get();
        objects != nullptr && objects->all && !request.setup.empty()) {
        if (results_.ground.movement) {
            movedObjects_.update({objects->all, results_.ground}, [&] {
                return engine::place(*worker_, {objects->all.get(), 1}, objects->all,
                                     results_.ground);
            });
            add(movedObjects_->each.front(), movedObjects_->zones.all.each().front());
        } else {
            add(objects->all, objects->pixels);
        }
    }
    regions_.update(zones, [&] {
        return engine::PlacedRegions(std::move(shapes), {results_.ground.frame, std::move(masks)},
                                     request.byPosition);
    });
}

RecipePlan Pipeline::planOf(Recipe recipe, const Frame& frame, bool toRun) {
    stepImages_.load(recipe.chain, *frame.options);
    engine::Picture picture = frame;
    picture.pixels.format = source_->working.frame.format();
    return toRun ? feedback_.plan(*worker_, recipe, picture) : engine::planFor(recipe, picture);
}

void Pipeline::updateFiltered(const Request& request) {
    const Recipe& recipe = request.recipe;
    // It is part of the key only where it matters, so that limiting a slow chain does not rerun it.
    const bool refused =
        refusesMoves(request) && (movesPixels(recipe.chain) || filtered_->ground.movement);
    filtered_.update({source_.revision(), recipe.chain, recipe.stage, refused}, [&] {
        const device::Frame& source = source_->working.frame;
        Filtered result{source, {}, source.format().size()};
        const auto run = [&](const FilterChain& chain) {
            return mistakeIn([&] {
                request.device.checkCanRun(chain);
                if (const FilterStep* moving =
                        refusesMoves(request) ? filters::firstThatMoves(chain) : nullptr) {
                    throw Error(moving->name +
                                " moves pixels, so the filters can neither be limited "
                                "to regions nor spare any");
                }
                const RecipePlan plan = planOf({chain, recipe.stage}, *request.frame, true);
                takeStages();
                result = {engine::process(*worker_, *request.frame, {}, plan, {source}).frame,
                          chain,
                          {*request.frame, plan}};
                passStudy_.noteRun(chain, plan, takeStages());
            });
        };
        results_.chainError = run(recipe.chain);
        if (!results_.chainError.empty() && !run(filtered_->chain).empty()) {
            passStudy_.clear();
        }
        return result;
    });
}

void Pipeline::updateProcessed(const Request& request) {
    const Recipe& recipe = request.recipe;
    const std::optional<PixelSize>& pixelSize = request.setup.pixelSize;
    const bool limited = recipe.limitToRegions && engine::abilitiesFor(filtered_->chain).filters;
    const bool changed = plan_.update(
        {filtered_.revision(), limited, recipe.fill, request.byPosition, pixelSize}, [&] {
            return planOf({filtered_->chain, recipe.stage, limited, recipe.fill}, *request.frame);
        });
    const bool masked = recipe.fill || chainNeedsRegions();
    const ImageFormat before = processed_->working.frame.format();
    const bool redone =
        processed_.update({plan_.revision(), masked ? regions_.revision() : 0}, [&] {
            const engine::Picture picture = request.frame->withPixelSize(pixelSize);
            engine::Processed result;
            RecipePlan plan = *plan_;
            const auto run = [&] {
                result = engine::process(*worker_, picture, *regions_, plan,
                                         {source_->working.frame, filtered_->frame});
            };
            results_.fillError = mistakeIn(run);
            if (!result.frame) {
                plan.fill.reset();
                run();
            }
            if (!processed_->working.frame || before != result.frame.format()) {
                results_.whole.reset();
                results_.histogram.reset();
                results_.sums.reset();
            }
            if (result.frame != source_->working.frame) {
                return twinOf(std::move(result));
            }
            Twin untouched = *source_;
            untouched.working.place = untouched.shown.place = result.place;
            return untouched;
        });
    results_.processed = processed_->textures;
    const device::Frame& working = processed_->working.frame;
    results_.wideFrame = isKernelType(working.format().type) ? device::Frame() : working;
    Image unused;
    results_.wideSamples =
        results_.wideFrame ? std::optional(worker_->pixels(working, unused)) : std::nullopt;
    results_.missing = processed_->missing;
    // A region that is filled or filtered in all its channels does not depend on the others'
    // shapes.
    const bool apart = leavesRegionsAlone(request.setup) && !request.byPosition;
    for (RegionResult& region : results_.regions) {
        if (changed || before != processed_->working.frame.format() ||
            (redone && !(apart && region.item.region->processed))) {
            region.statistics.reset();
            region.disagreement.reset();
        }
    }
}

void Pipeline::updateWindows(const Request& request) {
    if (request.windows) {
        windows_.update(processed_.revision(), [&] {
            Image scratch;
            return share(engine::autoWindows(worker_->pixels(
                engine::withNanForMissing(*worker_, processed_->working), scratch)));
        });
    }
    results_.windows = request.windows ? *windows_ : nullptr;
}

void Pipeline::updateHistogram(const Request& request) {
    const RegionResult* region = results_.find(request.histogramRegion);
    if (region == nullptr && !whole_.holds(processed_.revision())) {
        return;
    }
    // A device with no filters counts no histogram either.
    const Measured on = measuredWith({.filters = true});
    const device::Mask mask = region == nullptr ? device::Mask() : region->*on.mask;
    const Rect frame = Rect::of(on.picture.frame.format().size());
    try {
        histogram_.update({processed_.revision(), mask, request.histogramChannel}, [&] {
            // The first one sets the contrast, so it does not give way to a stack that is playing.
            return share(countValues(
                on.device, on.picture, mask,
                region != nullptr ? intersect(pixelBounds(*region->placed), frame) : frame,
                region != nullptr ? *region->statistics : **whole_, request.histogramChannel,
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
    // It does not give way to a stack that is playing, whose difference would then stand still.
    if (request.rival && !request.dragging && !hooks_.edited()) {
        compare(request);
    }
}

void Pipeline::compare(const Request& request) {
    publish();
    const Comparer::SideA a{*worker_, processed_->working, processed_.revision(),
                            processed_->working.frame == source_->working.frame};
    // A stage that is cancelled must leave no picture without its figures.
    Comparison comparison = results_.comparison;
    if (const SideB& side = request.rival->side; side.path.empty()) {
        Request sound = request;
        sound.recipe.chain = filtered_->chain;
        const WorkDevice rivals{side.onCpu ? engine::deviceKinds().data() : nullptr};
        comparer_.runChain(sound, a, deviceOf(rivals), comparison);
    }
    comparer_.measure(
        request, a, [&] { return hooks_.cancelled() && hooks_.edited(); }, comparison);
    results_.comparison = std::move(comparison);
}

void Pipeline::publish() {
    results_.worker = worker_->info();
    takeStages();
    hooks_.publish(results_);
}

} // namespace txs::viewer
