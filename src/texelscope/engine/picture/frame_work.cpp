#include "engine/picture/frame_work.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "engine/job/step_files.hpp"
#include "engine/picture/saved_frame.hpp"
#include "filters/catalogue.hpp"

namespace txs::engine {

FrameWork::FrameWork(const Job& job, device::Device& device)
    : job_(job), recipe_(job.recipe), device_(device),
      columns_(job.table ? job.table->work() : measures::Columns()), notices_(job.read.warn) {
    loadStepImages(recipe_.chain, job.read);
}

void FrameWork::updateMasks(const std::shared_ptr<const io::RegionSet>& regions,
                            const Ground& ground, std::shared_ptr<const KeptMasks>& own) {
    const auto current = [&] { return own && own->regions == regions && own->ground == ground; };
    if (!current()) {
        const std::lock_guard lock(mutex_);
        own = latest_.lock();
    }
    if (!current()) {
        own.reset();
        own = std::make_shared<KeptMasks>(
            KeptMasks{regions, ground, place(device_, regions, ground)});
        const std::lock_guard lock(mutex_);
        latest_ = own;
    }
}

bool FrameWork::clashes(ImageView result, const MissingSamples& missing, const io::ImageInfo& info,
                        const std::string& image) const {
    return !job_.masks && !job_.figure && !recipe_.chain.empty() &&
           usesNodataValue(result, missing, info, image);
}

std::unique_ptr<io::ImageWriter> FrameWork::createImage(const std::string& input,
                                                        const io::ImageInfo& info,
                                                        const std::string& image,
                                                        const ImageFormat& format,
                                                        io::FrameSource from, bool clash) {
    from.labels = job_.masks.has_value();
    if (job_.masks || job_.figure) {
        return io::createImage(image, format, info.frames, metadataOfMask(info.metadata), from);
    }
    Metadata metadata = metadataAfter(metadataToSave(input, info, image, notices_), info.format,
                                      filters::planRecipe(recipe_, info.format));
    if (clash) {
        metadata.nodata.reset();
    }
    from.masked = clash || needsMaskPages(info, format.type, image);
    return io::createImage(image, format, info.frames, metadata, from);
}

bool FrameWork::lacksSamples(const Picture& frame) const {
    return !isKernelType(frame.pixels.format.type) && !device_.info().onHost && !job_.masks;
}

device::Device& FrameWork::deviceFor(const Picture& frame) {
    if (!lacksSamples(frame)) {
        return device_;
    }
    notices_.once(frame.path,
                  fmt::format("the {} device has no {} samples, so the CPU works on them",
                              device_.info().kind, toString(frame.pixels.format.type)));
    return device_.host();
}

FrameOutput FrameWork::run(const Picture& frame, const std::string& image, Scratch& scratch) {
    const bool leavesDevice = lacksSamples(frame);
    if (leavesDevice &&
        (hasShader(job_.recipe.chain) || (job_.table && !isExact(job_.table->sum.method)))) {
        const Image floats = frame.missing.asFloats(frame.pixels);
        Picture converted = frame;
        converted.pixels = floats.view();
        converted.missing = {};
        return run(converted, image, scratch);
    }
    device::Device& device = deviceFor(frame);
    FrameOutput output;
    std::shared_ptr<const io::RegionSet>& regions = output.regions;
    if (!job_.figure) {
        regions = selectedRegions(job_, frame, device_, notices_);
    }
    RecipePlan recipe = feedback_.plan(device, recipe_, frame);
    unwritten_.attach(recipe.steps,
                      [this, &frame](const std::string& line) { notices_.once(frame.path, line); });
    const Ground ground(frame, recipe);
    std::optional<device::Pending<std::vector<ChannelSum>>> sums;
    std::optional<device::Pending<measures::Findings>> findings;
    device.inOneTurn([&] {
        const PlacedRegions onHost =
            leavesDevice ? place(device, regions, ground) : PlacedRegions();
        if (!leavesDevice) {
            updateMasks(regions, ground, scratch.masks);
        }
        const PlacedRegions& placed = leavesDevice ? onHost : scratch.masks->placed;
        if (job_.masks) {
            drawMaskImage(device, placed.zones.all, regions->regions, *job_.masks, scratch.pixels);
            output.pixels = scratch.pixels.view();
            return;
        }
        Processed processed = process(device, frame, placed, recipe);
        if (!processed.missing.empty() && std::ranges::any_of(recipe.steps, &FilterPlan::reach)) {
            notices_.once(frame.path, "a result that reads a missing sample is missing too, so the "
                                      "filters' reach widens each gap");
        }
        if (job_.table && job_.table->sum.method != SumMethod::Reduce) {
            sums = sumsOf(device, processed, leavesDevice ? SumOptions{} : job_.table->sum);
            output.findings = {
                .regionCount = 1, .format = processed.frame.format(), .place = processed.place};
        } else if (job_.table) {
            findings = figuresOf(device, processed, regions ? &placed : nullptr, columns_);
        }
        if (job_.images) {
            output.pixels = device.pixels(processed.frame, scratch.pixels);
            output.missing = std::move(processed.missing);
            // Pixels that were downloaded need not hold the device's memory.
            if (output.pixels.data != scratch.pixels.view().data) {
                output.result = processed.frame;
            }
        }
    });
    if (job_.images && !job_.masks) {
        output.pixels = withMissingMarked(output.pixels, output.missing, frame,
                                          !recipe_.chain.empty(), image, scratch.pixels, notices_);
    }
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
