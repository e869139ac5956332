#include "viewer/background/results.hpp"

#include <algorithm>
#include <limits>

namespace txs::viewer {
namespace {

bool isCounted(std::size_t index, int channel, int colorChannels) {
    return channel >= 0 ? static_cast<int>(index) == channel
                        : static_cast<int>(index) < colorChannels;
}

} // namespace

bool lacksSample(const MissingSamples& missing, int x, int y, int channel) {
    if (missing.empty()) {
        return false;
    }
    const std::vector<Span>& spans = missing.channels.at(static_cast<std::size_t>(channel)).spans;
    const auto found = std::ranges::partition_point(
        spans, [&](const Span& span) { return span.y < y || (span.y == y && span.end <= x); });
    return found != spans.end() && found->y == y && found->begin <= x;
}

document::Interval HistogramResult::extent(int channel) const {
    document::Interval all{std::numeric_limits<double>::infinity(),
                           -std::numeric_limits<double>::infinity()};
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (isCounted(i, channel, colorChannels)) {
            all = {std::min(all.low, values[i].low), std::max(all.high, values[i].high)};
        }
    }
    return all;
}

document::Interval HistogramResult::autoWindow(int channel) const {
    std::vector<std::uint64_t> total(counts.front().size());
    for (std::size_t i = 0; i < counts.size(); ++i) {
        for (std::size_t bin = 0; isCounted(i, channel, colorChannels) && bin < total.size();
             ++bin) {
            total[bin] += counts[i][bin];
        }
    }
    return document::autoWindow(total, range, extent(channel));
}

measures::Cell Results::cell(document::RegionId id, const measures::Column& column,
                             std::size_t channel) const {
    const RegionResult* region = find(id);
    if (region == nullptr || !region->statistics || channel >= region->statistics->size()) {
        return {};
    }
    const FurtherFigures& further = *region->further;
    if (column.definition->scope() == measures::Scope::Channel &&
        further.onlyChannel.value_or(channel) != channel) {
        return {};
    }
    return column.cell({&(*region->statistics)[channel],
                        further.tallies.empty() ? nullptr : &further.tallies[channel],
                        &further.moments, &place});
}

FurtherFigures FurtherFigures::of(const measures::Findings& found, std::size_t region,
                                  std::optional<std::size_t> ownChannel) {
    return {found.tallies.empty() ? Tallies() : found.tallies[region],
            found.moments.empty() ? Moments() : found.moments[region],
            ownChannel && *ownChannel < found.channelCount() ? ownChannel : std::nullopt};
}

const Sharpened* Results::sharpenedOf(const std::shared_ptr<const gl::GpuImage>& image) const {
    const auto found = std::ranges::find_if(sharpened, [&](const auto& picture) {
        return std::ranges::count(picture->levels, image, &LevelImage::image) > 0;
    });
    return found != sharpened.end() ? found->get() : nullptr;
}

const RegionResult* Results::find(document::RegionId id) const {
    const auto found = std::lower_bound(
        regions.begin(), regions.end(), id,
        [](const RegionResult& region, document::RegionId to) { return region.item.id < to; });
    return found != regions.end() && found->item.id == id ? &*found : nullptr;
}

} // namespace txs::viewer
