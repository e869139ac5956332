#include "engine/picture/missing_samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"

namespace txs::engine {
namespace {

using ChannelGaps = std::vector<SpanMask>;

/// A result is missing if any sample that it may have read is.
ChannelGaps gapsAfterStep(const ChannelGaps& before, const ImageFormat& input,
                          const FilterPlan& step) {
    // Only a user's shader has no CPU code, and it may read and write any channel.
    const bool anyChannel = !step.cpu;
    const auto read = static_cast<std::size_t>(anyChannel ? input.channels : input.colorChannels());
    const auto written =
        static_cast<std::size_t>(anyChannel ? step.output.channels : step.output.colorChannels());
    ChannelGaps after;
    if (anyChannel || read != written) {
        after.assign(written,
                     widened(unite(std::span(before).first(read)), step.reach, input.size()));
    }
    for (std::size_t c = after.size(); c < written; ++c) {
        after.push_back(c > 0 && before[c] == before[c - 1]
                            ? after.back()
                            : widened(before[c], step.reach, input.size()));
    }
    after.resize(static_cast<std::size_t>(step.output.channels), before.back());
    return after;
}

/// The pixels of device::Zones.
struct ZonePixels {
    SpanMask processed{};
    SpanMask spared{};
    bool anySpared = false;

    ZonePixels(std::span<const Region> regions, Size frame) {
        std::vector<SpanMask> on;
        std::vector<SpanMask> off;
        for (const Region& region : regions) {
            (region.processed ? on : off).push_back(rasterize(region, Rect::of(frame)));
        }
        processed = unite(on);
        spared = without(unite(off), processed);
        anySpared = !off.empty();
    }
};

Region regionOfPixels(SpanMask pixels) {
    return {.parts = {{.bitmap = std::make_shared<const SpanMask>(std::move(pixels))}}};
}

device::Frame importOwned(device::Device& device, Image image) {
    const auto kept = std::make_shared<const Image>(std::move(image));
    return device.import(kept->view(), kept);
}

/// Each region's pixels or, with no regions, the frame's, that are not among the `gaps`.
device::Masks presentMasks(device::Device& device, std::span<const Region> regions, Size frame,
                           const SpanMask& gaps) {
    if (regions.empty()) {
        return device.rasterize(std::array{regionOfPixels(gaps.complement(frame))}, frame);
    }
    std::vector<Region> present(regions.size());
    device.pool().forEach(regions.size(), [&](std::size_t index) {
        present[index] = regionOfPixels(without(rasterize(regions[index], Rect::of(frame)), gaps));
    });
    return device.rasterize(present, frame);
}

/// An f32 copy with NaN in their place, which every device leaves out.
device::Frame withNanForMissing(device::Device& device, const device::Frame& frame,
                                const MissingSamples& missing) {
    Image scratch;
    return importOwned(device, missing.asFloats(device.pixels(frame, scratch)));
}

} // namespace

MissingSamples missingAfter(const RecipePlan& recipe, std::span<const Region> regions,
                            const io::ImageInfo& info, ImageView read, MissingSamples missing) {
    if (info.marksMissing && read.format.type == SampleType::F32 && !recipe.steps.empty()) {
        missing = MissingSamples::equalTo(read, NAN);
    }
    if (missing.empty() || (recipe.steps.empty() && !recipe.fill)) {
        return missing;
    }
    ChannelGaps& gaps = missing.channels;
    ImageFormat format = read.format;
    const ZonePixels zones(regions, format.size());

    ChannelGaps filtered = gaps;
    for (const FilterPlan& step : recipe.steps) {
        filtered = gapsAfterStep(filtered, format, step);
        format = step.output;
    }
    if (!recipe.steps.empty() && (recipe.limitToRegions || zones.anySpared)) {
        const SpanMask inside =
            recipe.limitToRegions ? zones.processed : zones.spared.complement(format.size());
        const auto colors = static_cast<std::size_t>(read.format.colorChannels());
        for (std::size_t c = 0; c < gaps.size(); ++c) {
            const std::size_t from =
                filtered.size() == gaps.size() ? c : (c < colors ? 0 : filtered.size() - 1);
            gaps[c] = unite(std::array{without(gaps[c], inside), overlap(filtered[from], inside)});
        }
        format = read.format;
    } else {
        gaps = std::move(filtered);
    }
    if (recipe.fill) {
        const std::vector<std::optional<float>> samples = fillSamples(*recipe.fill, format);
        for (std::size_t c = 0; c < gaps.size(); ++c) {
            if (samples[c]) {
                gaps[c] = recipe.fill->outside
                              ? overlap(gaps[c], unite(std::array{zones.processed, zones.spared}))
                              : without(gaps[c], zones.processed);
            }
        }
    }
    if (std::all_of(gaps.begin(), gaps.end(), [](auto& gap) { return gap.spans.empty(); })) {
        gaps.clear();
    }
    return missing;
}

measures::Findings withoutMissing(measures::Findings found, device::Device& device,
                                  const device::Frame& frame, std::span<const Region> regions,
                                  const measures::Columns& columns, const MissingSamples& missing) {
    const ChannelGaps& gaps = missing.channels;
    // Channels that lack the same pixels, as they mostly do, are measured together.
    std::vector<bool> done(gaps.size(), found.regionCount == 0);
    for (std::size_t first = 0; first < gaps.size(); ++first) {
        if (done[first]) {
            continue;
        }
        const device::Masks masks =
            presentMasks(device, regions, frame.format().size(), gaps[first]);
        const measures::Findings present = measures::measure(device, frame, &masks, columns).get();
        for (std::size_t c = first; c < gaps.size(); ++c) {
            if (done[c] || gaps[c] != gaps[first]) {
                continue;
            }
            done[c] = true;
            for (std::size_t region = 0; region < found.statistics.size(); ++region) {
                found.statistics[region][c] = present.statistics[region][c];
            }
            for (std::size_t region = 0; region < found.tallies.size(); ++region) {
                found.tallies[region][c] = present.tallies[region][c];
            }
        }
    }
    return found;
}

std::vector<ChannelSum> sumPresent(device::Device& device, const device::Frame& frame,
                                   const SumOptions& options, const MissingSamples& missing) {
    if (missing.empty()) {
        return device.sum(frame, options).get();
    }
    if (!isExact(options.method) || frame.format().type == SampleType::F32) {
        return device.sum(withNanForMissing(device, frame, missing), options).get();
    }
    // Integers stay integers, and so exact: a zero adds nothing, and comes off the count.
    Image zeroed(frame.format());
    device.download(frame, zeroed.view());
    missing.paint(zeroed.view(), 0);
    Statistics totals;
    for (const ChannelSum& channel :
         device.sum(importOwned(device, std::move(zeroed)), options).get()) {
        const std::uint64_t absent = missing.channels[totals.size()].count();
        totals.emplace_back(channel.total).count -= absent;
    }
    return exactSums(totals);
}

} // namespace txs::engine
