// Quantiles are found without sorting. A few samples are partitioned. Many are counted by value or,
// where there are too many values, in ranges that are narrowed until few samples are left.

#include "cpu/tally.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <mutex>
#include <numeric>
#include <utility>

#include "cpu/measure_kernels.hpp"

namespace txs::cpu {
namespace {

/// Fewer samples are done before another thread has woken and cleared its bins.
constexpr std::uint64_t samplesWorthSharing = 1 << 19;

constexpr int joinedPixels = samplesWorthSharing / 2;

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
        const auto longest = static_cast<std::size_t>(std::max(image.format.width, joinedPixels));
        const std::size_t parts =
            std::max(pixels < samplesWorthSharing ? 1 : static_cast<std::size_t>(pool.threads()),
                     pixels >> 32U == 0 ? 1 : (spans.size() * longest >> 31U) + 1);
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
        if (pixels / 32 >= bins && image.format.channels == 1) {
            return binnedInLanes(bins, binOf);
        }
        return inParts(bins, [&](std::span<const Span> some, std::uint32_t* counts) {
            each(some, [=](Sample sample) { ++counts[binOf(sample)]; });
        });
    }

    /// Neighbours are often equal, and one counter would make each wait for the last.
    template <typename BinOf>
    [[nodiscard]] Bins binnedInLanes(std::size_t bins, BinOf binOf) const {
        constexpr std::size_t lanes = 4;
        return inParts(bins, [&](std::span<const Span> some, std::uint32_t* counts) {
            std::vector<std::array<std::uint32_t, lanes>> apart(bins);
            for (const Span& span : some) {
                const Sample* next = image.row<Sample>(span.y) + span.begin;
                auto left = static_cast<std::size_t>(span.end - span.begin);
                for (; left >= lanes; left -= lanes, next += lanes) {
                    for (std::size_t lane = 0; lane < lanes; ++lane) {
                        ++apart[binOf(next[lane])][lane];
                    }
                }
                while (left-- > 0) {
                    ++apart[binOf(next[left])][0];
                }
            }
            for (std::size_t bin = 0; bin < bins; ++bin) {
                counts[bin] = std::accumulate(apart[bin].begin(), apart[bin].end(), 0U);
            }
        });
    }
};

template <typename Sample> bool isSample(Sample sample) {
    return !isFloatSample<Sample> || !std::isnan(sample);
}

Tallies countsOf(ImageView image, std::span<const Span> spans, std::uint64_t pixels,
                 ThreadPool& pool) {
    Tallies total(static_cast<std::size_t>(image.format.channels));
    if (pixels < samplesWorthSharing) {
        countSpans(image, spans, total);
        return total;
    }
    const auto parts = static_cast<std::size_t>(pool.threads());
    std::mutex mutex;
    pool.forEach(parts, [&](std::size_t part) {
        const std::size_t first = spans.size() * part / parts;
        Tallies own(total.size());
        countSpans(image, spans.subspan(first, spans.size() * (part + 1) / parts - first), own);
        const std::lock_guard lock(mutex);
        for (std::size_t channel = 0; channel < own.size(); ++channel) {
            total[channel].count += own[channel].count;
            total[channel].nonzero += own[channel].nonzero;
        }
    });
    return total;
}

/// Packed rows are joined, since each span has a cost.
SpanMask wholeFrame(ImageView image) {
    const auto [width, height] = image.format.size();
    const int rows = image.contiguous() ? std::max(joinedPixels / std::max(width, 1), 1) : 1;
    SpanMask all;
    for (int y = 0; y < height; y += rows) {
        all.spans.push_back({y, 0, std::min(rows, height - y) * width});
    }
    return all;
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
std::vector<SampleBits<Sample>> keysOf(const ChannelSamples<Sample>& samples) {
    std::vector<SampleBits<Sample>> keys;
    keys.reserve(samples.pixels);
    samples.each(samples.spans, [&](Sample sample) {
        if (isSample(sample)) {
            keys.push_back(sortKey(sample));
        }
    });
    return keys;
}

template <typename Sample>
void byPartition(const ChannelSamples<Sample>& samples, std::span<const double> fractions,
                 Tally& tally) {
    Partition<SampleBits<Sample>> all;
    all.keys = keysOf(samples);
    addQuantiles(tally, fractions,
                 [&](std::uint64_t rank) { return valueOfKey<Sample>(all.ofRank(rank)); });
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

/// One for each key, and a last one for NaN.
template <typename Sample> Bins binsOfValues(const ChannelSamples<Sample>& samples) {
    constexpr std::size_t values = std::size_t{1} << 8 * sizeof(Sample);
    return samples.binned(values + 1, [](Sample sample) {
        return isSample(sample) ? std::size_t{sortKey(sample)} : values;
    });
}

template <typename Sample> ValueCounts valueCountsOf(const ChannelSamples<Sample>& samples) {
    ValueCounts found;
    const auto add = [&](std::uint64_t key, std::uint64_t count) {
        found.entries.push_back({static_cast<float>(valueOfKey<Sample>(key)), count});
    };
    constexpr std::size_t values = std::size_t{1} << 8 * sizeof(Sample);
    // Few samples are sorted sooner than the bins are cleared.
    if (samples.pixels < values / 32) {
        std::vector<SampleBits<Sample>> keys = keysOf(samples);
        std::ranges::sort(keys);
        for (auto at = keys.begin(); at != keys.end();) {
            const auto end = std::find_if(at, keys.end(), [at](auto key) { return key != *at; });
            add(*at, static_cast<std::uint64_t>(end - at));
            at = end;
        }
        return found;
    }
    const Bins bins = binsOfValues(samples);
    found.entries.reserve(std::min<std::uint64_t>(values, samples.pixels));
    for (std::size_t key = 0; key < values; ++key) {
        if (bins[key] > 0) {
            add(key, bins[key]);
        }
    }
    return found;
}

template <typename Sample>
void byValues(const ChannelSamples<Sample>& samples, std::span<const double> fractions,
              Tally& tally) {
    const RunningCounts counts(binsOfValues(samples));
    addQuantiles(tally, fractions,
                 [&](std::uint64_t rank) { return valueOfKey<Sample>(counts.binOf(rank)); });
}

/// Finds samples by rank. The keys of NaN lie outside all others.
template <typename Sample> class Narrowing {
public:
    using Key = std::common_type_t<SampleBits<Sample>, std::uint32_t>;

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

        [[nodiscard]] Range part(Key bin, int shift) const {
            const Key start = bin << shift;
            return {least + start, std::min<Key>((Key{1} << shift) - 1, span - start)};
        }
    };
    struct Counted {
        Range range;
        int shift;
        RunningCounts counts;
    };

    [[nodiscard]] Counted count(Range range) const {
        // Clearing and adding up the bins must cost less than counting.
        const int binBits =
            std::clamp(static_cast<int>(std::bit_width(samples_.pixels)) - 3, 7, 15);
        const int shift = std::max(static_cast<int>(std::bit_width(range.span)) - binBits, 0);
        const auto fill = [&](std::span<const Span> some, std::uint32_t* counts) {
            samples_.each(some, [=](Sample sample) {
                if (const Key offset = sortKey(sample) - range.least; offset <= range.span) {
                    ++counts[offset >> shift];
                }
            });
        };
        return {range, shift, RunningCounts(samples_.inParts((range.span >> shift) + 1, fill))};
    }

    void narrowTo(std::uint64_t rank) {
        const auto enter = [&](const Counted& counted) {
            const std::uint32_t bin = counted.counts.binOf(rank - first_);
            first_ += counted.counts.before(bin);
            size_ = counted.counts.in(bin);
            range_ = counted.range.part(bin, counted.shift);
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
void byRanges(const ChannelSamples<Sample>& samples, std::span<const double> fractions,
              Tally& tally) {
    using Key = typename Narrowing<Sample>::Key;
    Key least = std::numeric_limits<Key>::max();
    Key greatest = 0;
    samples.each(samples.spans, [&](Sample sample) {
        if (isSample(sample)) {
            least = std::min<Key>(least, sortKey(sample));
            greatest = std::max<Key>(greatest, sortKey(sample));
        }
    });
    Narrowing<Sample> search(samples, std::min(least, greatest), greatest);
    addQuantiles(tally, fractions,
                 [&](std::uint64_t rank) { return valueOfKey<Sample>(search.keyOfRank(rank)); });
}

template <typename Sample>
void findQuantiles(const ChannelSamples<Sample>& samples, std::span<const double> fractions,
                   bool withValues, Tally& tally) {
    if constexpr (sizeof(Sample) <= 2) {
        if (withValues) {
            tally.values = valueCountsOf(samples);
            tally.quantiles = tally.values.quantiles(fractions);
            return;
        }
    }
    if (fractions.empty()) {
        return;
    }
    // Below these, clearing and adding up the bins takes longer than the other way.
    if (samples.pixels < (sizeof(Sample) == 1 ? 48 : 200)) {
        byPartition(samples, fractions, tally);
        return;
    }
    if constexpr (sizeof(Sample) <= 2) {
        if (sizeof(Sample) == 1 || samples.pixels >= 200'000) {
            byValues(samples, fractions, tally);
            return;
        }
    }
    if constexpr (sizeof(Sample) > 1) {
        byRanges(samples, fractions, tally);
    }
}

} // namespace

std::vector<Tallies> tally(ImageView image, std::span<const SpanMask* const> masks,
                           std::span<const double> fractions, ThreadPool& pool, bool withValues) {
    std::vector<Tallies> results(masks.size());
    std::vector<std::uint64_t> pixels;
    pixels.reserve(masks.size());
    for (const SpanMask* mask : masks) {
        pixels.push_back(mask != nullptr ? mask->count()
                                         : static_cast<std::uint64_t>(image.format.size().area()));
    }
    const auto tallyMask = [&](std::size_t index) {
        const SpanMask* mask = masks[index];
        const SpanMask whole = mask != nullptr ? SpanMask{} : wholeFrame(image);
        const std::span<const Span> spans = mask != nullptr ? mask->spans : whole.spans;
        results[index] = countsOf(image, spans, pixels[index], pool);
        for (int channel = 0; channel < image.format.channels; ++channel) {
            withAnySampleType(image.format.type, [&]<typename Sample>(Sample) {
                findQuantiles<Sample>({image, spans, pixels[index], channel, pool}, fractions,
                                      withValues,
                                      results[index][static_cast<std::size_t>(channel)]);
            });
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
