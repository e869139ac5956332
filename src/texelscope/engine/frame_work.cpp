#include "engine/frame_work.hpp"

#include <optional>

#include "device/trip.hpp"
#include "filters/catalogue.hpp"

namespace txs::engine {

void FrameWork::updateMasks(const std::shared_ptr<const io::RegionSet>& regions, Size size,
                            std::shared_ptr<const KeptMasks>& own) {
    const auto current = [&] {
        return own && own->regions == regions && own->zones.all.frame() == size;
    };
    if (!current()) {
        const std::lock_guard lock(mutex_);
        own = latest_.lock();
    }
    if (!current()) {
        own.reset();
        own = std::make_shared<KeptMasks>(KeptMasks{
            regions, device::zonesOf(
                         device_, regions ? regions->regions : std::span<const Region>(), size)});
        const std::lock_guard lock(mutex_);
        latest_ = own;
    }
}

FrameOutput FrameWork::run(ImageView frame, const std::shared_ptr<const io::RegionSet>& regions,
                           Scratch& scratch) {
    const RecipePlan recipe = filters::planRecipe(job_.recipe, frame.format);
    FrameOutput output;
    std::optional<device::Pending<std::vector<ChannelSum>>> sums;
    std::optional<device::Pending<std::vector<Statistics>>> statistics;
    device_.inOneTurn([&] {
        updateMasks(regions, frame.format.size(), scratch.masks);
        const device::Zones& zones = scratch.masks->zones;
        const device::Frame result = device::apply(device_, device_.import(frame), zones, recipe);
        if (job_.table && job_.table->detail == Detail::SumOnly) {
            sums = device_.sum(result, job_.table->sum);
        } else if (job_.table && regions) {
            statistics = device_.measure(result, zones.all);
        } else if (job_.table) {
            statistics = device_.measure(result, Detail::Full).then([](Statistics whole) {
                return std::vector<Statistics>{std::move(whole)};
            });
        }
        if (job_.images) {
            output.pixels = device_.pixels(result, scratch.pixels);
            // Pixels that were downloaded need not hold the device's memory.
            if (output.pixels.data != scratch.pixels.view().data) {
                output.result = result;
            }
        }
    });
    if (statistics) {
        output.statistics = std::move(*statistics).get();
    }
    if (sums) {
        output.sums = std::move(*sums).get();
        Statistics& totals = output.statistics.emplace_back();
        for (const ChannelSum& channel : output.sums) {
            totals.push_back(channel.total);
        }
    }
    return output;
}

} // namespace txs::engine
