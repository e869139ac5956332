// Vectors find where each row's label changes, and each run between is added to its label's totals.

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "core/error.hpp"
#include "cpu/marked.hpp"
#include "cpu/measure.hpp"

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/label_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// Writes where each run of equal labels starts, and then the width. Gives the number of runs.
template <typename Bits> std::size_t findRunStarts(const void* labels, int width, int* starts) {
    const auto* row = static_cast<const Bits*>(labels);
    constexpr int step = lanes<Bits>;
    int* next = starts;
    *next++ = 0;
    int x = 1;
    for (; x + step <= width; x += step) {
        std::uint64_t changes = 0;
        hn::StoreMaskBits(Tag<Bits>(), load(row + x) != load(row + x - 1),
                          reinterpret_cast<std::uint8_t*>(&changes));
        for (; changes != 0; changes &= changes - 1) {
            *next++ = x + std::countr_zero(changes);
        }
    }
    for (; x < width; ++x) {
        *next = x;
        next += row[x] != row[x - 1] ? 1 : 0;
    }
    *next = width;
    return static_cast<std::size_t>(next - starts);
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {
namespace {

struct LabelRun {
    int begin, end;
    std::uint32_t slot;
};

/// Numbers the labels from 0, in the order in which they appear.
class LabelSlots {
public:
    /// Labels under `dense` are looked up in a table.
    explicit LabelSlots(std::uint64_t dense) : dense_(dense) {}

    std::uint32_t of(std::int64_t label) {
        const auto place = static_cast<std::uint64_t>(label);
        return (place < table_.size() && table_[place] != 0 ? table_[place] : find(label)) - 1;
    }

    std::vector<std::int64_t> labels;

private:
    std::uint32_t find(std::int64_t label) {
        const auto place = static_cast<std::uint64_t>(label);
        if (place < dense_ && place >= table_.size()) {
            table_.resize(std::min(std::max<std::size_t>(2 * place, 64), dense_));
        }
        std::uint32_t& known = place < dense_ ? table_[place] : others_[label];
        if (known == 0) {
            labels.push_back(label);
            known = static_cast<std::uint32_t>(labels.size());
        }
        return known;
    }

    std::uint64_t dense_;
    /// A slot plus 1, or 0.
    std::vector<std::uint32_t> table_;
    std::unordered_map<std::int64_t, std::uint32_t> others_;
};

/// Those of one row that are not 0. `starts` and `runs` have room for one more than its pixels.
template <typename Label>
std::size_t findLabelRuns(ImageView labels, int y, int* starts, LabelSlots& slots, LabelRun* runs) {
    const Label* row = labels.row<Label>(y);
    const std::size_t count =
        TXS_DISPATCH(findRunStarts<SampleBits<Label>>)(row, labels.format.width, starts);
    LabelRun* next = runs;
    for (std::size_t run = 0; run < count; ++run) {
        if (const Label label = row[starts[run]]; label != 0) {
            if (std::cmp_greater(label, INT64_MAX)) {
                throw Error("a label is past the limit of 2^63; renumber them");
            }
            *next++ = {starts[run], starts[run + 1], slots.of(static_cast<std::int64_t>(label))};
        }
    }
    return static_cast<std::size_t>(next - runs);
}

/// Of up to 2^30 integers of up to 32 bits.
template <typename Sample> struct RunningWholes {
    std::uint64_t count = 0;
    std::int64_t sum = 0;
    std::conditional_t<sizeof(Sample) <= 2, std::uint64_t, __uint128_t> squares = 0;
    std::int64_t min = INT64_MAX;
    std::int64_t max = INT64_MIN;

    template <Detail detail> void add(std::int64_t sample) {
        ++count;
        sum += sample;
        if constexpr (detail == Detail::Full) {
            const auto wide = static_cast<std::uint64_t>(sample);
            squares += wide * wide;
            min = std::min(min, sample);
            max = std::max(max, sample);
        }
    }

    [[nodiscard]] ChannelStatistics totals(Detail detail) const {
        ChannelStatistics all{.count = count, .integerSum = sum, .integerSquares = squares};
        if (detail == Detail::Full) {
            all.min = static_cast<double>(min);
            all.max = static_cast<double>(max);
        }
        return all;
    }
};

/// Distances are from the first sample, since plain squares would cancel when the mean is large.
struct RunningFloats {
    std::uint64_t count = 0;
    double sum = 0;
    double first = 0;
    double distances = 0;
    double squares = 0;
    double min = INFINITY;
    double max = -INFINITY;

    template <Detail detail> void add(double sample) {
        if (std::isnan(sample)) {
            return;
        }
        if constexpr (detail == Detail::Full) {
            first = count == 0 ? sample : first;
            distances += sample - first;
            squares += (sample - first) * (sample - first);
            min = std::min(min, sample);
            max = std::max(max, sample);
        }
        ++count;
        sum += sample;
    }

    [[nodiscard]] ChannelStatistics totals(Detail /*detail*/) const {
        const double shift = count > 0 ? distances * distances / static_cast<double>(count) : 0;
        return {.integral = false,
                .count = count,
                .floatSum = sum,
                .floatDeviations = squares - shift,
                .min = min,
                .max = max};
    }
};

template <Detail detail, typename Sample, typename Running>
void addLabelRuns(const Sample* row, std::size_t channels, std::span<const LabelRun> runs,
                  Running* totals) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
        for (const LabelRun& run : runs) {
            Running& kept = totals[run.slot * channels + channel];
            const Sample* at = row + static_cast<std::size_t>(run.begin) * channels + channel;
            if (run.end - run.begin == 1) {
                kept.template add<detail>(*at);
                continue;
            }
            // A copy, which can stay in registers.
            Running running = kept;
            int left = run.end - run.begin;
            do {
                running.template add<detail>(*at);
                at += channels;
            } while (--left > 0);
            kept = running;
        }
    }
}

/// Its labels are in the order in which they appear.
template <typename Sample>
device::LabelTotals measureLabelBand(ImageView image, ImageView labels, Detail detail) {
    using Running = std::conditional_t<isFloatSample<Sample>, RunningFloats, RunningWholes<Sample>>;
    const auto channels = static_cast<std::size_t>(image.format.channels);
    const auto findRuns = withAnySampleType(labels.format.type, []<typename Label>(Label) {
        return &findLabelRuns<std::conditional_t<isFloatSample<Label>, std::uint8_t, Label>>;
    });
    thread_local std::vector<int> starts;
    thread_local std::vector<LabelRun> runs;
    starts.resize(static_cast<std::size_t>(image.format.width) + 1);
    runs.resize(starts.size());
    LabelSlots slots(static_cast<std::uint64_t>(image.format.size().area()) + 256);
    std::vector<Running> running;
    running.reserve(16 * channels);
    for (int y = 0; y < image.format.height; ++y) {
        const std::span found(runs.data(), findRuns(labels, y, starts.data(), slots, runs.data()));
        running.resize(slots.labels.size() * channels);
        const Sample* row = image.row<Sample>(y);
        detail == Detail::Full
            ? addLabelRuns<Detail::Full>(row, channels, found, running.data())
            : addLabelRuns<Detail::SumOnly>(row, channels, found, running.data());
    }
    device::LabelTotals band{std::move(slots.labels)};
    band.totals.reserve(running.size());
    for (const Running& channel : running) {
        band.totals.push_back(channel.totals(detail));
    }
    return band;
}

/// The totals of 64-bit integers need the wide arithmetic of the kernels for spans.
device::LabelTotals measureLabelSpans(ImageView image, ImageView labels, ThreadPool& pool) {
    const std::map<std::int64_t, SpanMask> masks = device::spansByLabel(labels);
    device::LabelTotals all;
    std::vector<const SpanMask*> each;
    for (const auto& [label, mask] : masks) {
        all.labels.push_back(label);
        each.push_back(&mask);
    }
    for (const Statistics& region : measure(image, each, pool)) {
        all.totals.insert(all.totals.end(), region.begin(), region.end());
    }
    return all;
}

device::LabelTotals joinLabelBands(std::span<const device::LabelTotals> bands,
                                   std::size_t channels) {
    struct Entry {
        std::int64_t label;
        std::size_t band;
        const ChannelStatistics* totals;
    };
    std::vector<Entry> entries;
    entries.reserve(bands.front().labels.size() * bands.size());
    for (std::size_t band = 0; band < bands.size(); ++band) {
        for (std::size_t slot = 0; slot < bands[band].labels.size(); ++slot) {
            entries.push_back(
                {bands[band].labels[slot], band, &bands[band].totals[slot * channels]});
        }
    }
    std::ranges::sort(entries, {}, [](const Entry& one) { return std::pair(one.label, one.band); });
    device::LabelTotals all;
    all.labels.reserve(entries.size());
    all.totals.reserve(entries.size() * channels);
    for (const Entry& entry : entries) {
        if (all.labels.empty() || all.labels.back() != entry.label) {
            all.labels.push_back(entry.label);
            all.totals.insert(all.totals.end(), entry.totals, entry.totals + channels);
            continue;
        }
        for (std::size_t channel = 0; channel < channels; ++channel) {
            all.totals[all.totals.size() - channels + channel].merge(entry.totals[channel]);
        }
    }
    return all;
}

} // namespace

device::LabelTotals measureByLabels(ImageView image, ImageView labels, Detail detail,
                                    ThreadPool& pool) {
    using Band = device::LabelTotals(ImageView, ImageView, Detail);
    Band* const measureBand =
        withAnySampleType(image.format.type, []<typename Sample>(Sample) -> Band* {
            if constexpr (std::is_integral_v<Sample> && sizeof(Sample) == 8) {
                return nullptr;
            } else {
                return measureLabelBand<Sample>;
            }
        });
    if (measureBand == nullptr) {
        return measureLabelSpans(image, labels, pool);
    }
    // So few additions in a row lose under 1e-10 of the sum of magnitudes.
    constexpr int pixelsInBand = 1 << 19;
    const Size size = image.format.size();
    const int rows = std::max(pixelsInBand / size.width, 1);
    std::vector<device::LabelTotals> bands(static_cast<std::size_t>((size.height - 1) / rows + 1));
    const auto measureOne = [&](std::size_t band) {
        const int top = static_cast<int>(band) * rows;
        const Rect area{0, top, size.width, std::min(rows, size.height - top)};
        bands[band] = measureBand(image.crop(area), labels.crop(area), detail);
    };
    pool.forEach(bands.size(), std::cref(measureOne));
    return joinLabelBands(bands, static_cast<std::size_t>(image.format.channels));
}

} // namespace txs::cpu
#endif
