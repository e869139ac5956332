#include "engine/picture/frame_work.hpp"

#include <algorithm>
#include <optional>

#include "device/trip.hpp"
#include "engine/picture/missing_samples.hpp"
#include "engine/picture/saved_frame.hpp"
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

Metadata FrameWork::metadataFor(const std::string& input, const io::ImageInfo& info,
                                const std::string& image) {
    if (!job_.masks && !job_.figure) {
        return metadataToSave(input, info, image, notices_);
    }
    Metadata metadata = info.metadata;
    metadata.channels.clear();
    metadata.nodata.reset();
    return metadata;
}

ProcessedFrame FrameWork::process(const InputFrame& frame, const io::RegionSet* regions,
                                  const device::Zones& zones) {
    const RecipePlan recipe = filters::planRecipe(job_.recipe, frame.pixels.format);
    ProcessedFrame result;
    if (regions != nullptr && differsByChannel(recipe, *regions, frame.pixels.format)) {
        result = applyByChannel(device_, frame, *regions, recipe);
    } else {
        result = {device::apply(device_, device_.import(frame.pixels), zones, recipe),
                  missingAfter(recipe,
                               regions != nullptr ? regions->regions : std::span<const Region>(),
                               frame.info, frame.pixels, frame.missing)};
    }
    if (!result.missing.empty() && std::ranges::any_of(recipe.steps, &FilterPlan::reach)) {
        notices_.once(frame.path, "a result that reads a missing sample is missing too, so the "
                                  "filters' reach widens each gap");
    }
    return result;
}

FrameOutput FrameWork::run(const InputFrame& frame, const std::string& image, Scratch& scratch) {
    FrameOutput output;
    std::shared_ptr<const io::RegionSet>& regions = output.regions;
    if (!job_.figure) {
        regions = selectedRegions(job_, frame, device_.pool(), notices_);
    }
    MissingSamples missing;
    std::optional<device::Pending<std::vector<ChannelSum>>> sums;
    std::optional<device::Pending<measures::Findings>> findings;
    device_.inOneTurn([&] {
        updateMasks(regions, frame.pixels.format.size(), scratch.masks);
        const device::Zones& zones = scratch.masks->zones;
        if (job_.masks) {
            drawMaskImage(device_, zones.all, regions->regions, *job_.masks, scratch.pixels);
            output.pixels = scratch.pixels.view();
            return;
        }
        ProcessedFrame processed = process(frame, regions.get(), zones);
        const device::Frame& result = processed.frame;
        missing = std::move(processed.missing);
        if (job_.table && job_.table->sum.method != SumMethod::Reduce) {
            sums = missing.empty() ? device_.sum(result, job_.table->sum)
                                   : sumPresent(device_, result, job_.table->sum, missing);
            output.findings = {.regionCount = 1, .format = result.format()};
        } else if (job_.table) {
            findings = measures::measure(device_, result, regions ? &zones.all : nullptr, columns_);
            if (!missing.empty()) {
                findings = withoutMissing(std::move(*findings).get(), device_, result,
                                          regions ? regions->regions : std::span<const Region>(),
                                          columns_, missing);
            }
        }
        if (job_.images) {
            output.pixels = device_.pixels(result, scratch.pixels);
            // Pixels that were downloaded need not hold the device's memory.
            if (output.pixels.data != scratch.pixels.view().data) {
                output.result = result;
            }
        }
    });
    if (job_.images && !job_.masks) {
        output.pixels =
            withMissingMarked(output.pixels, missing, frame, image, scratch.pixels, notices_);
    }
    if (findings) {
        output.findings = std::move(*findings).get();
    }
    for (std::size_t i = 0; regions && regions->byPosition && i < regions->regions.size(); ++i) {
        output.findings.onlyChannel.push_back(regions->channelOf(i));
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
