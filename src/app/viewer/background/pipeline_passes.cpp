// Where the pipeline hands its chain to the PassStudy.

#include "engine/devices.hpp"
#include "viewer/background/pipeline.hpp"

namespace txs::viewer {

std::vector<StageEvent> Pipeline::takeStages() {
    worker_->finish();
    screen_.finish();
    std::vector<StageEvent> events = timeline_.takeEvents();
    for (std::size_t i = 0; trace_ != nullptr && i < events.size(); ++i) {
        trace_->record(events[i]);
    }
    return events;
}

bool Pipeline::chainNeedsRegions() const {
    return !plan_->steps.empty() &&
           (plan_->limitToRegions || !regions_->zones.spared.each().empty());
}

PassStudy::Sequel Pipeline::sequelOf(const Request& request) {
    const std::optional<Fill> fill =
        results_.fillError.empty() ? request.recipe.fill : std::nullopt;
    const bool measures = !request.items.empty();
    if (!fill && !measures) {
        return {};
    }
    const auto run = [this, fill, measures, columns = request.columns] {
        device::apply(*worker_, processed_->working.frame, regions_->zones, {.fill = fill});
        if (measures) {
            engine::figuresOf(*worker_, processed_->working, &*regions_, columns).get();
        }
    };
    return {{worker_, run}, {processed_.revision(), regions_.revision()}, request.columns};
}

void Pipeline::updatePasses(const Request& request) {
    if (!sequelOf(request).work.run) {
        passStudy_.dropSequel();
    }
    results_.passes.timer = engine::describeTimer(*worker_);
    passStudy_.showPicture(request.passes.picture, *worker_, source_->working.frame);
}

void Pipeline::studyWhileIdle(const Request& request) {
    if (!results_.complete || !results_.processed || request.dragging || large_) {
        return;
    }
    std::vector<device::Device*> devices{&screen_, &hostDevices().host};
    if (worker_ != devices[0] && worker_ != devices[1]) {
        devices.push_back(worker_);
    }
    const bool regional = chainNeedsRegions();
    const PassStudy::Subject subject{*worker_,
                                     *request.frame,
                                     source_->working.frame,
                                     plan_->limitToRegions,
                                     regional ? *regions_ : engine::PlacedRegions(),
                                     regional ? regions_.revision() : 0,
                                     sequelOf(request),
                                     std::move(devices)};
    // The repeats are no work of the user's, so they stay out of the trace.
    const auto settle = [&] {
        worker_->finish();
        screen_.finish();
        timeline_.takeEvents();
    };
    idle_ = true;
    try {
        passStudy_.study(request.passes, subject, [&] {
            settle();
            hooks_.publish(results_);
        });
    } catch (const Cancelled&) {
        // The request that has arrived is followed by another idle time.
        settle();
    }
}

} // namespace txs::viewer
