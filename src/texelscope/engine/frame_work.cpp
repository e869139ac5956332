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
    std::optional<device::Pending<measures::Findings>> findings;
    device_.inOneTurn([&] {
        updateMasks(regions, frame.format.size(), scratch.masks);
        const device::Zones& zones = scratch.masks->zones;
        if (job_.masks) {
            drawMaskImage(device_, zones.all, regions->regions, *job_.masks, scratch.pixels);
            output.pixels = scratch.pixels.view();
            return;
        }
        const device::Frame result = device::apply(device_, device_.import(frame), zones, recipe);
        if (job_.table && job_.table->sum.method != SumMethod::Reduce) {
            sums = device_.sum(result, job_.table->sum);
            output.findings = {.regionCount = 1, .format = result.format()};
        } else if (job_.table) {
            findings = measures::measure(device_, result, regions ? &zones.all : nullptr, columns_);
        }
        if (job_.images) {
            output.pixels = device_.pixels(result, scratch.pixels);
            // Pixels that were downloaded need not hold the device's memory.
            if (output.pixels.data != scratch.pixels.view().data) {
                output.result = result;
            }
        }
    });
    if (findings) {
        output.findings = std::move(*findings).get();
    }
    if (sums) {
        output.sums = std::move(*sums).get();
        Statistics& totals = output.findings.statistics.emplace_back();
        for (const ChannelSum& channel : output.sums) {
            totals.push_back(channel.total);
        }
    }
    return output;
}

} // namespace txs::engine
