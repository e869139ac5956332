// Where ExactWork deals the regions that lack figures out among its batches.

#include "io/strings.hpp"
#include "viewer/session/exact_work.hpp"

namespace txs::viewer {
namespace {

/// Work on fewer is over before it could be told of.
constexpr std::int64_t quickPixels = 1 << 22;
constexpr std::int64_t pixelsOfLargeRegion = 1 << 25;

} // namespace

void ExactWork::keep(const ExactRegions& measured) {
    ExactRegions all = measured;
    all.insert(known_.regions->begin(), known_.regions->end());
    known_.regions = share(std::move(all));
    dealt_.reset();
}

void ExactWork::startBatch(Batch& batch, const Request& request, const ExactSubject& subject,
                           const Means& means) {
    std::int64_t pixels = 0;
    for (const auto& [id, region] : batch.regions) {
        pixels += pixelBounds(*region).area();
    }
    // A region's details show all of its statistics.
    measures::Columns columns = request.columns;
    columns.require(measures::Need::Spread);
    const bool quick = pixels < quickPixels && subject.treatment.idle();
    start(batch, quick ? "" : "Measuring " + io::counted(batch.regions.size(), "region"), request,
          means, [this, subject, columns, own = batch.regions](device::Device& device, Task& task) {
              std::vector<Region> shapes;
              engine::PlacedRegions channels;
              channels.byPosition = subject.treatment.byPosition;
              for (const auto& [id, region] : own) {
                  shapes.push_back(*region);
                  channels.each.push_back(region);
              }
              measures::Findings found = measureExactly(subject, shapes, columns, device, task);
              ExactRegions measured;
              for (const auto& [id, region] : own) {
                  const std::size_t at = measured.size();
                  measured[id] = {region, share(std::move(found.statistics[at])),
                                  share(FurtherFigures::of(found, at, channels.channelOf(at)))};
              }
              return [this, measured = std::move(measured)] { keep(measured); };
          });
}

void ExactWork::updateRegions(const Request& request, const ExactSubject& subject,
                              const Means& means) {
    if (changeKey(regionsKey_, {{subject, request.columns}})) {
        for (Batch& batch : batches_) {
            batch.outdate(Lane::State::Done);
        }
        known_.regions = ExactFigures().regions;
        regionError_.clear();
        regionsWait_ = false;
        dealt_.reset();
    }
    bool free = false;
    for (Batch& batch : batches_) {
        batch.isDue();
        if (batch.standing().stopped()) {
            // They are not started again until they change, or the user asks.
            ExactRegions stopped;
            for (const auto& [id, region] : batch.regions) {
                stopped[id] = {region};
            }
            keep(stopped);
            regionError_ = batch.error;
            regionsWait_ = true;
            batch.outdate(Lane::State::Done);
        }
        if (batch.state == Lane::State::Done && batch.task.expired() && !batch.regions.empty()) {
            batch.regions.clear();
            free = true;
        }
    }
    if (!changeKey(dealt_, {{request.items, request.dragging}}) && !free) {
        return;
    }
    std::array<bool, std::tuple_size_v<decltype(batches_)>> wanted{};
    std::vector<const document::Item*> small;
    const document::Item* large = nullptr;
    for (const document::Item& item : request.items) {
        const auto known = known_.regions->find(item.id);
        bool has =
            known != known_.regions->end() && measureAlike(*known->second.region, *item.region);
        for (std::size_t at = 0; at < batches_.size() && !has; ++at) {
            has = batches_[at].measures(item);
            wanted[at] = wanted[at] || has;
        }
        const std::int64_t pixels = item.bounds.area();
        if (has || (request.dragging && pixels > quickPixels)) {
            continue;
        }
        if (pixels <= pixelsOfLargeRegion) {
            small.push_back(&item);
        } else if (large == nullptr || pixels < large->bounds.area()) {
            large = &item;
        }
    }
    for (std::size_t at = 0; at < batches_.size(); ++at) {
        Batch& batch = batches_[at];
        if (!wanted[at]) {
            batch.outdate(Lane::State::Done);
        }
        if (!batch.regions.empty()) {
            continue;
        }
        if (at == 0 && large != nullptr) {
            batch.regions[large->id] = large->region;
        } else if (at > 0) {
            for (const document::Item* item : std::exchange(small, {})) {
                batch.regions[item->id] = item->region;
            }
        }
        if (!batch.regions.empty()) {
            startBatch(batch, request, subject, means);
        }
    }
}

bool ExactWork::Batch::measures(const document::Item& item) const {
    const auto own = regions.find(item.id);
    return state == State::Running && own != regions.end() &&
           measureAlike(*own->second, *item.region);
}

Standing ExactWork::standingOf(const document::Item& item) const {
    for (const Batch& batch : batches_) {
        if (batch.measures(item)) {
            return batch.standing();
        }
    }
    const auto known = known_.regions->find(item.id);
    if (known == known_.regions->end() || !measureAlike(*known->second.region, *item.region)) {
        return {frame_ ? Standing::Kind::Running : Standing::Kind::Done};
    }
    return known->second.statistics ? Standing{} : standingOf(Part::Regions);
}

} // namespace txs::viewer
