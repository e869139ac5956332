// Quantiles are found without sorting. A few samples are partitioned. Many are counted by value or,
// where there are too many values, in ranges that are narrowed until few samples are left.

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

constexpr int rangeBits = 16;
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
    return !isFloatSample<Sample> || !std::isnan(sample);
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
        const Number lower = sampleOfRank(place.lower);
        tally.quantiles[index] =
            place.between(lower, place.weight > 0 ? sampleOfRank(place.upper) : lower);
    }
}

/// Some keys, which are put in order only as far as the ranks that are asked for need.
template <typename Key> class Partition {
public:
    std::vector<Key> keys;

    Key ofRank(std::uint64_t rank) {
        const auto at = keys.begin() + static_cast<std::ptrdiff_t>(rank);
        const auto split = keys.begin() + static_cast<std::ptrdiff_t>(split_);
        if (at == split) {
            std::iter_swap(at, std::min_element(at, keys.end()));
        } else {
            std::nth_element(at < split ? keys.begin() : split, at,
                             at < split ? split : keys.end());
        }
        split_ = rank + 1;
        return *at;
    }

private:
    /// No key before this is greater than one from here on.
    std::uint64_t split_ = 0;
};

template <typename Sample> Number valueOfKey(std::uint64_t key) {
    return valueOf(fromSortKey<Sample>(static_cast<SampleBits<Sample>>(key)));
}

template <typename Sample>
Tally byPartition(const ChannelSamples<Sample>& samples, std::span<const double> fractions) {
    Partition<SampleBits<Sample>> all;
    all.keys.reserve(samples.pixels);
    Tally tally;
    samples.each(samples.spans, [&](Sample sample) {
        if (isSample(sample)) {
            all.keys.push_back(sortKey(sample));
            tally.nonzero += sample != 0 ? 1U : 0U;
        }
    });
    tally.count = all.keys.size();
    addQuantiles(tally, fractions,
                 [&](std::uint64_t rank) { return valueOfKey<Sample>(all.ofRank(rank)); });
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
    [[nodiscard]] std::uint64_t in(std::size_t bin) const { return upTo_[bin] - before(bin); }
    [[nodiscard]] std::uint32_t binOf(std::uint64_t rank) const {
        return static_cast<std::uint32_t>(std::ranges::upper_bound(upTo_, rank) - upTo_.begin());
    }

private:
    Bins upTo_;
};

template <typename Sample>
Tally byValues(const ChannelSamples<Sample>& samples, std::span<const double> fractions) {
    constexpr std::size_t values = std::size_t{1} << 8 * sizeof(Sample);
    const RunningCounts counts(samples.binned(values + 1, [](Sample sample) {
        return isSample(sample) ? std::size_t{sortKey(sample)} : values;
    }));
    Tally tally{counts.before(values), counts.before(values) - counts.in(sortKey(Sample{}))};
    addQuantiles(tally, fractions,
                 [&](std::uint64_t rank) { return valueOfKey<Sample>(counts.binOf(rank)); });
    return tally;
}

/// Finds samples by rank, among keys of 32 or 64 bits. The keys of NaN lie outside all others.
template <typename Sample> class Narrowing {
public:
    using Key = SampleBits<Sample>;

    Narrowing(const ChannelSamples<Sample>& samples, Key least, Key greatest)
        : samples_(samples), whole_(count({least, static_cast<Key>(greatest - least)})) {}

    Key keyOfRank(std::uint64_t rank) {
        // The two neighbours of a quantile are nearly always in one range.
        if (rank - first_ >= size_) {
            narrowTo(rank);
        }
        return range_.span == 0 ? range_.least : few_.ofRank(rank - first_);
    }

private:
    struct Range {
        Key least;
        /// The greatest less the least.
        Key span;

        [[nodiscard]] int shift() const {
            return std::max(static_cast<int>(std::bit_width(span)) - rangeBits, 0);
        }
        [[nodiscard]] Range part(Key bin) const {
            const Key start = bin << shift();
            return {least + start, std::min<Key>((Key{1} << shift()) - 1, span - start)};
        }
    };
    struct Counted {
        Range range;
        RunningCounts counts;
    };

    [[nodiscard]] Counted count(Range range) const {
        const int shift = range.shift();
        const auto fill = [&](std::span<const Span> some, std::uint32_t* counts) {
            samples_.each(some, [=](Sample sample) {
                if (const Key offset = sortKey(sample) - range.least; offset <= range.span) {
                    ++counts[offset >> shift];
                }
            });
        };
        return {range, RunningCounts(samples_.inParts((range.span >> shift) + 1, fill))};
    }

    void narrowTo(std::uint64_t rank) {
        const auto enter = [&](const Counted& counted) {
            const std::uint32_t bin = counted.counts.binOf(rank - first_);
            first_ += counted.counts.before(bin);
            size_ = counted.counts.in(bin);
            range_ = counted.range.part(bin);
        };
        first_ = 0;
        enter(whole_);
        while (range_.span > 0 && size_ > samples_.pixels / 16) {
            enter(count(range_));
        }
        few_ = {};
        if (range_.span > 0) {
            few_.keys.resize(size_);
            samples_.each(
                samples_.spans, [range = range_, to = few_.keys.data()](Sample sample) mutable {
                    if (const Key key = sortKey(sample); key - range.least <= range.span) {
                        *to++ = key;
                    }
                });
        }
    }

    const ChannelSamples<Sample>& samples_;
    Counted whole_;
    /// The `size_` samples from rank `first_` are those in `range_`.
    std::uint64_t first_ = 0;
    std::uint64_t size_ = 0;
    Range range_{};
    Partition<Key> few_;
};

template <typename Sample>
Tally byRanges(const ChannelSamples<Sample>& samples, std::span<const double> fractions) {
    using Limits = std::numeric_limits<Sample>;
    Sample least = Limits::has_infinity ? Limits::infinity() : Limits::max();
    Sample greatest = Limits::has_infinity ? -Limits::infinity() : Limits::min();
    Tally tally;
    std::uint64_t zeros = 0;
    samples.each(samples.spans, [&](Sample sample) {
        least = std::min(least, sample);
        greatest = std::max(greatest, sample);
        tally.count += isSample(sample) ? 1U : 0U;
        zeros += sample == 0 ? 1U : 0U;
    });
    tally.nonzero = tally.count - zeros;
    Narrowing<Sample> search(samples, sortKey(std::min(least, greatest)), sortKey(greatest));
    addQuantiles(tally, fractions,
                 [&](std::uint64_t rank) { return valueOfKey<Sample>(search.keyOfRank(rank)); });
    return tally;
}

template <typename Sample>
Tally tallyChannel(const ChannelSamples<Sample>& samples, std::span<const double> fractions) {
    // Below these, clearing and adding up the bins takes longer than partitioning.
    constexpr std::uint64_t fewest = sizeof(Sample) == 1 ? 48 : sizeof(Sample) == 2 ? 10000 : 15000;
    if (fractions.empty() || samples.pixels < fewest) {
        return fractions.empty() ? countOnly(samples) : byPartition(samples, fractions);
    }
    if constexpr (sizeof(Sample) <= 2) {
        return byValues(samples, fractions);
    } else {
        return byRanges(samples, fractions);
    }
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
                withAnySampleType(image.format.type, [&]<typename Sample>(Sample) {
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
