#include "viewer/background/pipeline.hpp"

#include <utility>

#include "document/shapes.hpp"
#include "filters/catalogue.hpp"
#include "gl/filter.hpp"
#include "gl/measure.hpp"
#include "gl/paint.hpp"
#include "gl/plumbing/errors.hpp"
#include "gl/rasterize.hpp"
#include "gl/transfer.hpp"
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
    } catch (const gl::Cancelled&) {
        throw;
    } catch (const gl::OutOfMemory&) {
        throw;
    } catch (const Error& error) {
        return error.what();
    }
}

bool hasSteps(const FilterChain& chain) {
    return std::any_of(chain.begin(), chain.end(), [](auto& step) { return step.enabled; });
}

bool sameSteps(const FilterChain& a, const FilterChain& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](auto& left, auto& right) {
        return left.name == right.name && left.enabled == right.enabled;
    });
}

void forgetTimings(Results& results, std::string_view kind) {
    std::erase_if(results.timings, [&](auto& stage) { return stage.name.starts_with(kind); });
}

} // namespace

Pipeline::Pipeline(Hooks hooks, int textureLimit, int threads, Timeline* trace)
    : hooks_(std::move(hooks)), trace_(trace),
      device_(
          {.timeline = &timeline_, .textureLimit = textureLimit, .cancelled = hooks_.cancelled}),
      pool_(threads) {}

void Pipeline::evaluate(const Request& request, std::uint64_t serial) {
    results_.serial = serial;
    results_.complete = false;
    results_.failure.clear();
    try {
        runStages(request);
        results_.complete = !hooks_.superseded();
    } catch (const gl::Cancelled&) {
        device_.finish();
        timeline_.takeEvents();
        return;
    } catch (const std::exception& error) {
        // Nothing half done may pass for a figure, and the next request starts afresh.
        results_ = {.serial = serial,
                    .complete = true,
                    .frame = request.frame,
                    .failure = request.frame->path + ": " + messageOf(error)};
        filtered_.reset();
    }
    publish();
}

void Pipeline::runStages(const Request& request) {
    if (!request.frame) {
        results_ = {.serial = results_.serial};
        filtered_.reset();
        return;
    }
    if (request.frame != results_.frame || !results_.source) {
        upload(request);
    }
    updateMasks(request);
    updateFiltered(request.recipe);
    updateProcessed(request.recipe);
    measureRegions();
    if (request.disagreement) {
        findDisagreements();
    }
    if (wholeOf_.lock() != results_.processed) {
        publish();
    }
    // Figures of the whole frame give way to the next edit, unless there are none to show.
    const auto busy = [&] { return request.dragging || hooks_.superseded(); };
    if (!results_.whole || (wholeOf_.lock() != results_.processed && !busy())) {
        results_.whole = share(gl::measure(device_, *results_.processed, Detail::Full).get());
        wholeOf_ = results_.processed;
    }
    updateHistogram(request);
    const StudyTools tools{device_, timeline_, pool_};
    if (request.sums && sumsOf_.lock() != results_.processed && !busy()) {
        publish();
        results_.sums = share(sumByEachMethod(tools, *results_.processed));
        sumsOf_ = results_.processed;
    }
    if (!request.rival) {
        results_.comparison.reset();
        comparedWith_.reset();
    } else if ((comparedOf_.lock() != results_.processed || comparedWith_ != request.rival) &&
               !busy()) {
        publish();
        Request sound = request;
        sound.recipe.chain = goodChain_;
        Comparison comparison;
        comparison.error = mistakeIn([&] { comparison = compare(tools, sound); });
        results_.comparison = share(std::move(comparison));
        comparedOf_ = results_.processed;
        comparedWith_ = request.rival;
    }
}

void Pipeline::upload(const Request& request) {
    const Frame& frame = *request.frame;
    if (!results_.source || results_.source->format != frame.image.format()) {
        results_ = {.serial = results_.serial};
    }
    filtered_.reset();
    results_.source.reset();
    results_.processed.reset();
    if (!frame.decoding.name.empty()) {
        timeline_.record(frame.decoding);
    }
    results_.source = share(gl::upload(device_, frame.image.view()));
    results_.frame = request.frame;
    if (!results_.whole && hasSteps(request.recipe.chain)) {
        // The picture need not wait for a slow chain.
        publish();
    }
}

void Pipeline::updateMasks(const Request& request) {
    std::vector<RegionResult> regions;
    regions.reserve(request.items.size());
    std::vector<std::size_t> edited;
    std::vector<Region> shapes;
    gl::GpuMasks previous;
    for (const document::Item& item : request.items) {
        const RegionResult* known = results_.find(item.id);
        RegionResult& region = regions.emplace_back(known != nullptr ? *known : RegionResult{});
        if (std::exchange(region.item, item).region != item.region) {
            edited.push_back(regions.size() - 1);
            shapes.push_back(*item.region);
            if (region.mask) {
                previous.push_back(region.mask);
            }
        }
    }
    masksChanged_ = masksChanged_ || regions.size() != results_.regions.size();
    if (!shapes.empty()) {
        const gl::GpuMasks made =
            gl::rasterize(device_, shapes, results_.source->format.size(), previous);
        for (std::size_t i = 0; i < edited.size(); ++i) {
            RegionResult& region = regions[edited[i]];
            if (region.mask != made[i]) {
                region = {region.item, made[i]};
                masksChanged_ = true;
            }
        }
    }
    results_.regions = std::move(regions);
}

gl::GpuMasks Pipeline::masks() const {
    gl::GpuMasks all;
    for (const RegionResult& region : results_.regions) {
        all.push_back(region.mask);
    }
    return all;
}

void Pipeline::updateFiltered(const Recipe& recipe) {
    const Recipe wanted{recipe.chain, recipe.stage};
    if (filtered_ && filteredBy_ == wanted) {
        return;
    }
    const auto run = [&](const FilterChain& chain) {
        const gl::GpuImage& source = *results_.source;
        const std::vector<FilterPlan> plans = filters::plan(chain, source.format);
        filtered_ = plans.empty() ? results_.source
                                  : share(gl::filter(device_, source, plans, recipe.stage));
        processedBy_.reset();
        if (!sameSteps(chain, goodChain_)) {
            forgetTimings(results_, "filter");
        }
        goodChain_ = chain;
    };
    results_.chainError = mistakeIn([&] { run(recipe.chain); });
    if (!filtered_ && !mistakeIn([&] { run(goodChain_); }).empty()) {
        run({});
    }
    filteredBy_ = wanted;
}

void Pipeline::updateProcessed(const Recipe& recipe) {
    const Recipe wanted{.limitToRegions = recipe.limitToRegions && hasSteps(goodChain_),
                        .fill = recipe.fill};
    const bool usesMasks = wanted.limitToRegions || wanted.fill;
    const bool masksMatter = std::exchange(masksChanged_, false) && usesMasks;
    // What a region holds never depends on another's shape, so a mask alone clears no figures.
    if (processedBy_ != wanted) {
        for (RegionResult& region : results_.regions) {
            region = {region.item, region.mask};
        }
        if (!wanted.fill) {
            forgetTimings(results_, "fill");
        }
    } else if (!masksMatter) {
        return;
    }
    gl::GpuImage image = wanted.limitToRegions ? *results_.source : *filtered_;
    if (wanted.limitToRegions) {
        gl::replaceInside(device_, image, *filtered_, masks());
    }
    results_.fillError =
        wanted.fill ? mistakeIn([&] { gl::fill(device_, image, masks(), *wanted.fill); }) : "";
    if (std::exchange(processedFormat_, image.format) != image.format) {
        results_.whole.reset();
        results_.histogram.reset();
        results_.sums.reset();
    }
    results_.processed = usesMasks ? share(std::move(image)) : filtered_;
    processedBy_ = wanted;
}

void Pipeline::measureRegions() {
    gl::GpuMasks unmeasured;
    for (const RegionResult& region : results_.regions) {
        if (!region.statistics) {
            unmeasured.push_back(region.mask);
        }
    }
    if (unmeasured.empty()) {
        return;
    }
    std::vector<Statistics> figures = gl::measure(device_, *results_.processed, unmeasured).get();
    auto next = figures.begin();
    for (RegionResult& region : results_.regions) {
        if (!region.statistics) {
            region.statistics = share(std::move(*next++));
        }
    }
}

void Pipeline::updateHistogram(const Request& request) {
    const RegionResult* region = results_.find(request.histogramRegion);
    const std::shared_ptr<const gl::RegionMask> mask = region != nullptr ? region->mask : nullptr;
    const bool current = histogramOf_.lock() == results_.processed && histogramMask_ == mask;
    if (results_.histogram && (current || (!mask && wholeOf_.lock() != results_.processed))) {
        return;
    }
    results_.histogram = share(countValues(device_, *results_.processed, mask.get(),
                                           mask ? *region->statistics : *results_.whole));
    histogramOf_ = results_.processed;
    histogramMask_ = mask;
    results_.histogramFrame = results_.frame;
}

void Pipeline::findDisagreements() {
    const Size size = results_.source->format.size();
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
    const gl::GpuMasks markMasks = gl::rasterize(device_, marks, size);
    const std::vector<Statistics> figures =
        gl::measure(device_, *results_.processed, gl::rasterize(device_, others, size)).get();
    for (std::size_t i = 0; i < regions.size(); ++i) {
        regions[i]->disagreement =
            share(Disagreement{markMasks[i], marks[i].parts[0].bitmap->count(), figures[i]});
    }
}

void Pipeline::publish() {
    results_.clock = device_.clock();
    device_.finish();
    const std::vector<StageEvent> events = timeline_.takeEvents();
    document::recordRun(results_.timings, events);
    for (std::size_t i = 0; trace_ != nullptr && i < events.size(); ++i) {
        trace_->record(events[i]);
    }
    hooks_.publish(results_);
}

} // namespace txs::viewer
