#include "engine/objects/plane.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "cpu/row_kernels.hpp"

namespace txs::engine {
namespace {

/// Fewer are done before another thread has woken.
constexpr std::uint64_t pixelsWorthSharing = 1 << 20;

/// Equal shares of some spans, for the threads.
class SpanShares {
public:
    SpanShares(std::span<const Span> spans, const ThreadPool& pool) : spans_(spans) {
        for (const Span& span : spans) {
            pixels_ += static_cast<std::uint64_t>(span.end - span.begin);
        }
        count_ = large() ? static_cast<std::size_t>(pool.threads()) : 1;
    }

    [[nodiscard]] bool large() const { return pixels_ >= pixelsWorthSharing; }
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::span<const Span> operator[](std::size_t share) const {
        const std::size_t first = spans_.size() * share / count_;
        return spans_.subspan(first, spans_.size() * (share + 1) / count_ - first);
    }

private:
    std::span<const Span> spans_;
    std::uint64_t pixels_ = 0;
    std::size_t count_ = 1;
};

/// Gives a span's samples side by side, so that the loops over them can be vectorised.
template <typename Sample> class SpanSamples {
public:
    explicit SpanSamples(const Plane& plane) : image_(plane.image), channel_(plane.channel) {}

    std::span<const Sample> operator()(const Span& span) {
        const auto length = static_cast<std::size_t>(span.end - span.begin);
        const auto step = static_cast<std::size_t>(image_.format.channels);
        const Sample* first =
            image_.row<Sample>(span.y) + static_cast<std::size_t>(span.begin) * step + channel_;
        if (step == 1) {
            return {first, length};
        }
        gathered_.resize(std::max(gathered_.size(), length));
        Sample* into = gathered_.data();
        for (std::size_t x = 0; x < length; ++x) {
            into[x] = first[x * step];
        }
        return {into, length};
    }

private:
    ImageView image_;
    int channel_;
    std::vector<Sample> gathered_;
};

/// Of the finite samples.
struct SampleExtent {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    bool whole = true;
};

template <typename Sample>
SampleExtent extentOfSamples(const Plane& plane, const SpanShares& shares, ThreadPool& pool) {
    using Limits = std::numeric_limits<Sample>;
    if (Limits::is_integer && shares.large()) {
        return {0, Limits::max()};
    }
    SampleExtent total;
    std::mutex mutex;
    pool.forEach(shares.count(), [&](std::size_t share) {
        SpanSamples<Sample> samplesOf(plane);
        Sample low = Limits::max();
        Sample high = Limits::lowest();
        bool whole = true;
        for (const Span& span : shares[share]) {
            for (const Sample sample : samplesOf(span)) {
                if constexpr (!Limits::is_integer) {
                    if (!std::isfinite(sample)) {
                        continue;
                    }
                    whole = whole && sample == std::floor(sample);
                }
                low = std::min(low, sample);
                high = std::max(high, sample);
            }
        }
        const std::lock_guard lock(mutex);
        if (low <= high) {
            total = {std::min<double>(total.low, low), std::max<double>(total.high, high),
                     total.whole && whole};
        }
    });
    return total;
}

/// Adds to `total`. A sample that counts in no bin has the bin after the last.
template <typename Sample, typename BinOf>
void countIntoBins(const Plane& plane, const SpanShares& shares, BinOf binOf,
                   std::vector<std::uint64_t>& total, ThreadPool& pool) {
    // Neighbours are often equal, and one counter would make each wait for the last.
    constexpr std::size_t lanes = 4;
    std::mutex mutex;
    pool.forEach(shares.count(), [&](std::size_t share) {
        SpanSamples<Sample> samplesOf(plane);
        std::vector<std::array<std::uint32_t, lanes>> counts(total.size() + 1);
        const auto flush = [&] {
            const std::lock_guard lock(mutex);
            for (std::size_t bin = 0; bin < total.size(); ++bin) {
                for (std::uint32_t& count : counts[bin]) {
                    total[bin] += std::exchange(count, 0);
                }
            }
        };
        std::uint64_t unflushed = 0;
        for (const Span& span : shares[share]) {
            const std::span<const Sample> samples = samplesOf(span);
            std::size_t x = 0;
            for (; x + lanes <= samples.size(); x += lanes) {
                ++counts[binOf(samples[x])][0];
                ++counts[binOf(samples[x + 1])][1];
                ++counts[binOf(samples[x + 2])][2];
                ++counts[binOf(samples[x + 3])][3];
            }
            for (; x < samples.size(); ++x) {
                ++counts[binOf(samples[x])][0];
            }
            unflushed += samples.size();
            if (unflushed >= std::uint64_t{1} << 31) {
                unflushed = 0;
                flush();
            }
        }
        flush();
    });
}

template <typename Sample> LevelHistogram histogramOfSamples(const Plane& plane, ThreadPool& pool) {
    const SpanShares shares(plane.present.spans, pool);
    const SampleExtent extent = extentOfSamples<Sample>(plane, shares, pool);
    if (extent.low > extent.high) {
        return {};
    }
    const double width = extent.high - extent.low;
    const bool exact = (extent.whole && width < 65536) || width == 0;
    const std::size_t bins = exact ? static_cast<std::size_t>(width) + 1 : 256;
    const double step = exact ? 1 : width / 256;
    LevelHistogram result{std::vector<std::uint64_t>(bins), extent.low + (exact ? 0 : step / 2),
                          step};
    if constexpr (std::is_floating_point_v<Sample>) {
        const auto binOf = [low = extent.low, step, bins](float sample) {
            return std::isfinite(sample)
                       ? std::min(static_cast<std::size_t>((sample - low) / step), bins - 1)
                       : bins;
        };
        countIntoBins<Sample>(plane, shares, binOf, result.counts, pool);
    } else {
        const auto binOf = [low = static_cast<std::size_t>(extent.low)](Sample sample) {
            return sample - low;
        };
        countIntoBins<Sample>(plane, shares, binOf, result.counts, pool);
    }

    std::vector<std::uint64_t>& counts = result.counts;
    const auto used = [](std::uint64_t count) { return count > 0; };
    counts.erase(std::find_if(counts.rbegin(), counts.rend(), used).base(), counts.end());
    const auto first = std::find_if(counts.begin(), counts.end(), used);
    result.first += static_cast<double>(first - counts.begin()) * step;
    counts.erase(counts.begin(), first);
    return result;
}

/// The samples that are inside, from `low` to `high`. None are if `low` is the greater.
template <typename Sample> struct InsideRange {
    Sample low;
    Sample high;

    static InsideRange of(double level, bool dark) {
        using Limits = std::numeric_limits<Sample>;
        if constexpr (Limits::is_integer) {
            const double low = dark ? 0 : std::max(std::floor(level) + 1, 0.0);
            const double high =
                dark ? std::min<double>(std::floor(level), Limits::max()) : double{Limits::max()};
            return low > high ? InsideRange{1, 0}
                              : InsideRange{static_cast<Sample>(low), static_cast<Sample>(high)};
        } else {
            const auto own =
                static_cast<float>(std::clamp<double>(level, Limits::lowest(), Limits::max()));
            return dark ? InsideRange{-Limits::infinity(), own}
                        : InsideRange{std::nextafter(own, Limits::infinity()), Limits::infinity()};
        }
    }
};

} // namespace

LevelHistogram Plane::histogram(ThreadPool& pool) const {
    return withSampleType(image.format.type, [&]<typename Sample>(Sample) {
        return histogramOfSamples<Sample>(*this, pool);
    });
}

void Plane::threshold(std::span<const Span> within, double level, bool dark, SpanMask& into,
                      ThreadPool& pool) const {
    const SpanShares shares(within, pool);
    std::vector<std::vector<Span>> later(shares.count() - 1);
    pool.forEach(shares.count(), [&](std::size_t share) {
        withSampleType(image.format.type, [&]<typename Sample>(Sample) {
            const auto [low, high] = InsideRange<Sample>::of(level, dark);
            SpanSamples<Sample> samplesOf(*this);
            for (const Span& span : shares[share]) {
                cpu::appendRunsBetween(image.format.type, samplesOf(span).data(), span, low, high,
                                       share == 0 ? into.spans : later[share - 1]);
            }
        });
    });
    for (const std::vector<Span>& runs : later) {
        into.spans.insert(into.spans.end(), runs.begin(), runs.end());
    }
}

} // namespace txs::engine
