#include "viewer/session/shown_regions.hpp"

#include "engine/picture/frame_regions.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {

ShownRegions::ShownRegions(const Session& session, Choice choice)
    : frame_(session.work.stack->frame()), setup_(session.work.setup()),
      chain_(setup_.where.empty() ? FilterChain() : session.work.recipe().chain),
      drawn_{.marks = session.work.document().marks, .byPosition = session.work.byPosition} {
    const document::ItemList& items = session.work.document().items;
    const Request& asked = session.live.request;
    const auto& found = session.live.exact.objects();
    const bool current = found && found->error.empty() && !setup_.empty() && !asked.dragging &&
                         asked.frame == frame_ && asked.setup == setup_ && asked.items == items &&
                         (setup_.where.empty() || asked.recipe.chain == chain_);

    const bool alone = choice == Choice::ObjectsAlone;
    // Regions that grow or are tested beside the objects are among those that were found.
    const bool mixed = setup_.anywhere && !items.empty() && !leavesRegionsAlone(setup_);
    found_ = current && !(alone && (mixed || setup_.perRegion)) ? found : nullptr;
    setup_.perRegion = setup_.perRegion && !alone;
    if (!(alone && setup_.anywhere) && (!found_ || leavesRegionsAlone(setup_))) {
        for (const document::Item& item : items) {
            if (!item.away) {
                Region& region = drawn_.regions.emplace_back(*item.region);
                region.color = item.color();
                region.frames = {};
            }
        }
    }
    openDevice_ =
        engine::hasShader(chain_) ? session.deviceFor(chain_) : hostOpener(session.options.threads);
}

io::RegionSet ShownRegions::get(Task& task) const {
    if (found_) {
        io::RegionSet all = drawn_;
        all.regions.insert(all.regions.end(), found_->regions.begin(), found_->regions.end());
        return all;
    }
    if (setup_.empty()) {
        return drawn_;
    }
    ReadingMeter meter;
    if (frame_->pyramid) {
        meter.start(task, pixelsToSearch(*frame_, {}));
    }
    engine::Notices unsaid({});
    return *engine::regionsOn(
        watched(frame_->withPixelSize(setup_.pixelSize),
                [&](const Rect& window) { meter.note(window); }),
        *engine::withRecipe(engine::fixedRegions(drawn_), setup_, *frame_->options), *openDevice_(),
        unsaid, {frame_->withImages(chain_)});
}

} // namespace txs::viewer
