// Quantiles are found without sorting. A few samples are partitioned. Many are counted by value,
// and floats by the two halves of their bits in turn.

#include "cpu/tally.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <mutex>
#include <numeric>
#include <utility>

namespace txs::cpu {
namespace {

constexpr std::size_t halfKeyBins = 1 << 16;
/// Fewer samples are done before another thread has woken and cleared its bins.
constexpr std::uint64_t samplesWorthSharing = 1 << 19;

using Bins = std::vector<std::uint64_t>;

/// One channel of one region.
template <typename Sample> struct ChannelSamples {
    ImageView image;
    std::span<const Span> spans;
    std::uint64_t pixels;
    int channel;
    ThreadPool& pool;

    template <typename Visit> void each(std::span<const Span> some, Visit&& visit) const {
        const auto step = static_cast<std::size_t>(image.format.channels);
        for (const Span& span : some) {
            const Sample* first =
                image.row<Sample>(span.y) + static_cast<std::size_t>(span.begin) * step + channel;
            const auto length = static_cast<std::size_t>(span.end - span.begin);
            // Apart, so that the compiler makes vectors of the usual case.
            for (std::size_t x = 0; step == 1 && x < length; ++x) {
                visit(first[x]);
            }
            for (std::size_t x = 0; step > 1 && x < length; ++x) {
                visit(first[x * step]);
            }
        }
    }

    /// The sum of the bins that `fill` makes of each part of the spans.
    template <typename Fill> [[nodiscard]] Bins inParts(std::size_t bins, const Fill& fill) const {
        // A part's counts fit in 32 bits.
        const auto longest = static_cast<std::size_t>(image.format.width);
        const std::size_t parts =
            std::max(pixels < samplesWorthSharing ? 1 : static_cast<std::size_t>(pool.threads()),
                     (spans.size() * longest >> 31U) + 1);
        Bins total(bins);
        std::mutex mutex;
        pool.forEach(parts, [&](std::size_t part) {
            const std::size_t first = spans.size() * part / parts;
            std::vector<std::uint32_t> own(bins);
            fill(spans.subspan(first, spans.size() * (part + 1) / parts - first), own.data());
            const std::lock_guard lock(mutex);
            std::transform(total.begin(), total.end(), own.begin(), total.begin(), std::plus());
        });
        return total;
    }

    template <typename BinOf> [[nodiscard]] Bins binned(std::size_t bins, BinOf binOf) const {
        return inParts(bins, [&](std::span<const Span> some, std::uint32_t* counts) {
            each(some, [=](Sample sample) { ++counts[binOf(sample)]; });
        });
    }
};

template <typename Sample> bool isSample(Sample sample) {
    return !std::is_floating_point_v<Sample> || !std::isnan(sample);
}

template <typename Sample> Tally countOnly(const ChannelSamples<Sample>& samples) {
    const Bins found = samples.inParts(2, [&](std::span<const Span> some, std::uint32_t* counts) {
        std::uint32_t present = 0;
        std::uint32_t zeros = 0;
        samples.each(some, [&](Sample sample) {
            present += isSample(sample) ? 1U : 0U;
            zeros += sample == 0 ? 1U : 0U;
        });
        counts[0] = present;
        counts[1] = present - zeros;
    });
    return {found[0], found[1]};
}

/// `sampleOfRank` is asked only if there are samples.
template <typename SampleOfRank>
void addQuantiles(Tally& tally, std::span<const double> fractions, SampleOfRank&& sampleOfRank) {
    tally.quantiles.assign(fractions.size(), std::numeric_limits<double>::quiet_NaN());
    for (std::size_t index = 0; index < fractions.size() && tally.count > 0; ++index) {
        const QuantilePlace place(tally.count, fractions[index]);
        const double lower = sampleOfRank(place.lower);
        tally.quantiles[index] =
            place.between(lower, place.weight > 0 ? sampleOfRank(place.upper) : lower);
    }
}

template <typename Sample>
Tally byPartition(const ChannelSamples<Sample>& samples, std::span<const double> fractions) {
    std::vector<Sample> all;
    all.reserve(samples.pixels);
    Tally tally;
    samples.each(samples.spans, [&](Sample sample) {
        if (isSample(sample)) {
            all.push_back(sample);
            tally.nonzero += sample != 0 ? 1U : 0U;
        }
    });
    tally.count = all.size();
    // No sample before this is greater than one from here on.
    auto split = all.begin();
    addQuantiles(tally, fractions, [&](std::uint64_t rank) {
        const auto at = all.begin() + static_cast<std::ptrdiff_t>(rank);
        if (at == split) {
            std::iter_swap(at, std::min_element(at, all.end()));
        } else {
            std::nth_element(at < split ? all.begin() : split, at, at < split ? split : all.end());
        }
        split = at + 1;
        return static_cast<double>(*at) + 0.0;
    });
    return tally;
}

/// Counts that have been added up, so that a rank is found by bisection.
class RunningCounts {
public:
    explicit RunningCounts(Bins bins) : upTo_(std::move(bins)) {
        std::partial_sum(upTo_.begin(), upTo_.end(), upTo_.begin());
    }
    [[nodiscard]] std::uint64_t before(std::size_t bin) const {
        return bin == 0 ? 0 : upTo_[bin - 1];
    }
    [[nodiscard]] std::uint32_t binOf(std::uint64_t rank) const {
        return static_cast<std::uint32_t>(std::ranges::upper_bound(upTo_, rank) - upTo_.begin());
    }

private:
    Bins upTo_;
};

template <typename Sample>
Tally byCounting(const ChannelSamples<Sample>& samples, std::span<const double> fractions) {
    constexpr std::size_t values = std::size_t{std::numeric_limits<Sample>::max()} + 1;
    const RunningCounts counts(samples.binned(values, [](Sample sample) { return sample; }));
    Tally tally{samples.pixels, samples.pixels - counts.before(1)};
    addQuantiles(tally, fractions, [&](std::uint64_t rank) { return counts.binOf(rank); });
    return tally;
}

Tally byCounting(const ChannelSamples<float>& samples, std::span<const double> fractions) {
    Tally tally = countOnly(samples);
    const RunningCounts high(samples.binned(halfKeyBins + 1, [](float sample) {
        return std::isnan(sample) ? halfKeyBins : sortKey(sample) >> 16U;
    }));
    // The two neighbours of a quantile nearly always share their high half.
    std::uint32_t counted = halfKeyBins;
    RunningCounts low({});
    addQuantiles(tally, fractions, [&](std::uint64_t rank) {
        const std::uint32_t half = high.binOf(rank);
        if (std::exchange(counted, half) != half) {
            const auto fill = [&](std::span<const Span> some, std::uint32_t* counts) {
                samples.each(some, [=](float sample) {
                    if (const std::uint32_t key = sortKey(sample);
                        key >> 16U == half && !std::isnan(sample)) {
                        ++counts[key & 0xFFFFU];
                    }
                });
            };
            low = RunningCounts(samples.inParts(halfKeyBins, fill));
        }
        return fromSortKey(half << 16U | low.binOf(rank - high.before(half)));
    });
    return tally;
}

template <typename Sample>
Tally tallyChannel(const ChannelSamples<Sample>& samples, std::span<const double> fractions) {
    // Below these, clearing and adding up the bins takes longer than partitioning.
    constexpr std::uint64_t fewest = sizeof(Sample) == 1 ? 48 : 5000 * sizeof(Sample);
    return fractions.empty()          ? countOnly(samples)
           : samples.pixels >= fewest ? byCounting(samples, fractions)
                                      : byPartition(samples, fractions);
}

} // namespace

std::vector<Tallies> tally(ImageView image, std::span<const SpanMask* const> masks,
                           std::span<const double> fractions, ThreadPool& pool) {
    std::vector<Tallies> results(masks.size());
    std::vector<std::uint64_t> pixels;
    pixels.reserve(masks.size());
    for (const SpanMask* mask : masks) {
        pixels.push_back(mask != nullptr ? mask->count()
                                         : static_cast<std::uint64_t>(image.format.size().area()));
    }
    const auto tallyMask = [&](std::size_t index) {
        const SpanMask* mask = masks[index];
        const SpanMask whole =
            mask != nullptr ? SpanMask{} : SpanMask{}.complement(image.format.size());
        const std::span<const Span> spans = mask != nullptr ? mask->spans : whole.spans;
        for (int channel = 0; channel < image.format.channels; ++channel) {
            results[index].push_back(
                withSampleType(image.format.type, [&]<typename Sample>(Sample) {
                    return tallyChannel<Sample>({image, spans, pixels[index], channel, pool},
                                                fractions);
                }));
        }
    };
    // A large region is shared among the threads. Of the small ones, each thread takes some.
    std::vector<std::size_t> small;
    for (std::size_t index = 0; index < masks.size(); ++index) {
        pixels[index] < samplesWorthSharing ? small.push_back(index) : tallyMask(index);
    }
    pool.forEach(small.size(), [&](std::size_t index) { tallyMask(small[index]); });
    return results;
}

} // namespace txs::cpu
