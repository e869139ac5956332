#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "finders/plane.hpp"

namespace txs::finders {
namespace {

LevelHistogram histogramOfIntegers(const Plane& plane) {
    device::Device& host = plane.host();
    ValueCounts values;
    plane.eachTile(
        [&](const Plane::Searched& tile) {
            const Rect& area = tile.samples.area;
            const bool all = std::cmp_equal(tile.pixels.count(), area.area());
            const device::Masks some =
                all ? device::Masks()
                    : host.rasterize(
                          std::array{Region::ofPixels(tile.pixels.moved(-area.x, -area.y))},
                          area.size());
            return std::move(
                host.countValues(host.import(tile.samples.pixels), all ? nullptr : &some, {})[0][0]
                    .values);
        },
        [&](const ValueCounts& some) { values += some; });
    if (values.entries.empty()) {
        return {};
    }
    const float least = values.entries.front().value;
    const auto binOf = [&](float value) { return static_cast<std::size_t>(value - least); };
    LevelHistogram bins{std::vector<std::uint64_t>(binOf(values.entries.back().value) + 1), least};
    for (const ValueCounts::Entry& entry : values.entries) {
        bins.counts[binOf(entry.value)] = entry.count;
    }
    return bins;
}

struct FloatRange {
    float low = std::numeric_limits<float>::infinity();
    float high = -low;
    bool whole = true;
};

/// The device counts only integers exactly, and its bins take in infinities.
LevelHistogram histogramOfFloats(const Plane& plane) {
    FloatRange all;
    plane.eachTile(
        [](const Plane::Searched& tile) {
            FloatRange range;
            tile.eachFinite([&](float sample) {
                range = {std::min(range.low, sample), std::max(range.high, sample),
                         range.whole && sample == std::floor(sample)};
            });
            return range;
        },
        [&](const FloatRange& range) {
            all = {std::min(all.low, range.low), std::max(all.high, range.high),
                   all.whole && range.whole};
        });
    if (all.low > all.high) {
        return {};
    }
    const double low = all.low;
    const double width = all.high - low;
    const bool exact = (all.whole && width < 65536) || width == 0;
    const std::size_t count = exact ? static_cast<std::size_t>(width) + 1 : 256;
    const double step = exact ? 1 : width / 256;
    LevelHistogram bins{std::vector<std::uint64_t>(count), low + (exact ? 0 : step / 2), step,
                        exact};
    plane.eachTile(
        [=](const Plane::Searched& tile) {
            std::vector<std::uint64_t> counts(count);
            tile.eachFinite([&](double sample) {
                ++counts[std::min(static_cast<std::size_t>((sample - low) / step), count - 1)];
            });
            return counts;
        },
        [&](const std::vector<std::uint64_t>& counts) {
            std::ranges::transform(bins.counts, counts, bins.counts.begin(), std::plus());
        });
    return bins;
}

} // namespace

const LevelHistogram& Plane::histogram() {
    if (!histogram_) {
        histogram_ = std::make_shared<const LevelHistogram>(
            isFloating(type_) ? histogramOfFloats(*this) : histogramOfIntegers(*this));
    }
    return *histogram_;
}

} // namespace txs::finders
