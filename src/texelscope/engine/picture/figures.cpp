#include "engine/picture/figures.hpp"

#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"

// Devices know nothing of missing samples. They are taken out of the masks here, for every face.

namespace txs::engine {
namespace {

device::Frame importOwned(device::Device& device, Image image) {
    const auto kept = std::make_shared<const Image>(std::move(image));
    return device.import(kept->view(), kept);
}

/// Each region's pixels or, with null, the frame's, that are not among the `gaps`.
device::Masks presentMasks(device::Device& device, const PlacedRegions* regions, Size frame,
                           const SpanMask& gaps) {
    if (regions == nullptr) {
        return device.rasterize(std::array{Region::ofPixels(gaps.complement(frame))}, frame);
    }
    std::vector<Region> present(regions->each.size());
    device.pool().forEach(present.size(), [&](std::size_t index) {
        present[index] =
            Region::ofPixels(without(rasterize(*regions->each[index], Rect::of(frame)), gaps));
    });
    return device.rasterize(present, frame);
}

void leaveOutMissing(measures::Findings& found, device::Device& device, const Processed& processed,
                     const PlacedRegions* regions, const measures::Columns& columns) {
    const device::Frame& frame = processed.frame;
    const std::vector<SpanMask>& gaps = processed.missing.channels;
    // Channels that lack the same pixels, as they mostly do, are measured together.
    std::vector<bool> done(gaps.size(), found.regionCount == 0);
    for (std::size_t first = 0; first < gaps.size(); ++first) {
        if (done[first]) {
            continue;
        }
        const device::Masks masks =
            presentMasks(device, regions, frame.format().size(), gaps[first]);
        const measures::Findings present =
            measures::measure(device, frame, &masks, columns.ofSamples()).get();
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
}

device::Masks masksOnHost(device::Device& device, const PlacedRegions& regions, Size frame) {
    std::vector<Region> shapes;
    shapes.reserve(regions.each.size());
    for (const std::shared_ptr<const Region>& region : regions.each) {
        shapes.push_back({.rule = region->rule, .parts = region->parts});
    }
    return device.host().rasterize(shapes, frame);
}

void checkChannels(const measures::Columns& columns, int channels) {
    for (const measures::Column& column : columns.each()) {
        if (column.channel && std::cmp_greater_equal(*column.channel, channels)) {
            throw Error(fmt::format("it has no channel {} for the column {}; give {}",
                                    *column.channel, column.name,
                                    channels == 1 ? "c0" : fmt::format("c0 to c{}", channels - 1)));
        }
    }
}

} // namespace

std::optional<Processed> calibrated(device::Device& device, const Processed& processed) {
    const std::optional<Calibration>& calibration = processed.place.calibration;
    if (!calibration || !calibration->suits(processed.frame.format().type)) {
        return std::nullopt;
    }
    Image scratch;
    Image values = calibration->applied(device.pixels(processed.frame, scratch));
    processed.missing.paint(values.view(), NAN);
    return Processed{
        importOwned(device, std::move(values)), {}, processed.place, processed.movement};
}

device::Pending<measures::Findings> measureRegions(device::Device& device,
                                                   const Processed& processed,
                                                   const PlacedRegions* regions,
                                                   const measures::Columns& columns) {
    const bool fetches =
        regions != nullptr && columns.needs(measures::Need::Contour) && !device.info().onHost;
    const device::Masks onHost =
        fetches ? masksOnHost(device, *regions, processed.ground().frame) : device::Masks();
    device::Pending<measures::Findings> pending = measures::measure(
        device, processed.frame, regions != nullptr ? &regions->zones.all : nullptr, columns,
        fetches ? &onHost : nullptr);
    if (processed.missing.empty()) {
        return pending;
    }
    measures::Findings found = std::move(pending).get();
    leaveOutMissing(found, device, processed, regions, columns);
    return found;
}

std::vector<Region> innerRegions(const PlacedRegions& regions, const Ground& ground) {
    std::vector<Region> inner;
    for (const std::shared_ptr<const Region>& region : regions.each) {
        const std::shared_ptr<const SpanMask>& pixels = region->kin->inner;
        inner.push_back(pixels ? ground.follow(Region{.parts = {{.bitmap = pixels}}}) : *region);
    }
    return inner;
}

measures::Findings knownFigures(const Processed& processed, const PlacedRegions* regions,
                                const measures::Columns& columns) {
    checkChannels(columns, processed.frame.format().channels);
    const std::size_t count = regions != nullptr ? regions->each.size() : 1;
    measures::Findings known{.place = processed.place};
    if (const std::optional<std::size_t> channel = columns.channelOfOneRow()) {
        known.onlyChannel.assign(count, channel);
    } else if (regions != nullptr && regions->byPosition) {
        for (std::size_t region = 0; region < count; ++region) {
            known.onlyChannel.push_back(regions->channelOf(region));
        }
    }
    if (regions != nullptr && columns.needs(measures::Need::Kin)) {
        for (const std::shared_ptr<const Region>& region : regions->each) {
            known.kin.push_back({region->kin->parent, region->kin->objects});
        }
    }
    return known;
}

measures::Findings withKnown(measures::Findings found, const measures::Findings& known) {
    found.place = known.place;
    found.onlyChannel = known.onlyChannel;
    found.kin = known.kin;
    found.inner = known.inner;
    return found;
}

device::Pending<measures::Findings> figuresOf(device::Device& device, const Processed& processed,
                                              const PlacedRegions* regions,
                                              const measures::Columns& columns) {
    if (const std::optional<Processed> values = calibrated(device, processed)) {
        return figuresOf(device, *values, regions, columns);
    }
    measures::Findings known = knownFigures(processed, regions, columns);
    if (regions != nullptr && columns.needsInner()) {
        const std::vector<Region> shapes = innerRegions(*regions, processed.ground());
        const PlacedRegions inner = place(device, shapes, nullptr, processed.ground().frame);
        known.inner = std::make_shared<const measures::Findings>(
            measureRegions(device, processed, &inner, columns).get());
    }
    return measureRegions(device, processed, regions, columns)
        .then([known = std::move(known)](measures::Findings found) {
            return withKnown(std::move(found), known);
        });
}

device::Pending<std::vector<ChannelSum>> sumsOf(device::Device& device, const Processed& processed,
                                                const SumOptions& options) {
    if (const std::optional<Processed> values = calibrated(device, processed)) {
        return sumsOf(device, *values, options);
    }
    const device::Frame& frame = processed.frame;
    const MissingSamples& missing = processed.missing;
    if (missing.empty() || !isExact(options.method) || isFloating(frame.format().type)) {
        return device.sum(withNanForMissing(device, processed), options);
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

device::Frame withNanForMissing(device::Device& device, const Processed& processed) {
    if (processed.missing.empty()) {
        return processed.frame;
    }
    Image scratch;
    return importOwned(device, withNan(device.pixels(processed.frame, scratch), processed.missing));
}

} // namespace txs::engine
