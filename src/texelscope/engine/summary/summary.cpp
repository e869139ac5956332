#include "engine/summary/summary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "engine/inputs/natural_order.hpp"

namespace txs::engine {
namespace {

/// With larger f64 samples, an exact sum of 2^64 of them, or of their squares, could overflow. The
/// total then counts as infinite.
constexpr double largestToSum = 1e280;
constexpr double largestToSquare = 1e140;

double magnitudeOf(const ChannelStatistics& totals) {
    return std::max(std::abs(totals.min), std::abs(totals.max));
}

template <typename Whole> void addWithinRange(Whole& total, Whole more) {
    if (__builtin_add_overflow(total, more, &total)) {
        throw Error("the totals are too large to add up; summarize fewer frames");
    }
}

Summary::Group& groupFor(Summary& summary, const std::string& region, const ImageFormat& format) {
    Summary::Group& group = summary.groups[{region, format.type, format.channels,
                                            format.dataChannels && format.channels > 1}];
    group.channels.resize(static_cast<std::size_t>(format.channels));
    return group;
}

/// The kinds of frame that one sample type comes in.
struct Mixture {
    bool grey = false;
    bool color = false;
    std::set<int> dataCounts{};

    /// The rows that a channel of such a frame counts in, as first and last.
    [[nodiscard]] std::pair<std::size_t, std::size_t> rowsOf(const Summary::Key& key,
                                                             std::size_t channel) const {
        if (!color || key.dataChannels || key.channels > 2) {
            return {channel, channel};
        }
        return {channel == 0 ? 0U : 3U, channel == 0 ? 2U : 3U};
    }
};

std::map<SampleType, Mixture> mixturesOf(const Summary& summary) {
    std::map<SampleType, Mixture> mixtures;
    for (const auto& [key, group] : summary.groups) {
        Mixture& mixture = mixtures[key.type];
        if (key.dataChannels) {
            mixture.dataCounts.insert(key.channels);
        } else {
            (key.channels > 2 ? mixture.color : mixture.grey) = true;
        }
    }
    return mixtures;
}

} // namespace

void PooledChannel::addValues(std::uint64_t samples, const ValueCounts& counts) {
    if (samples > 0 && counts.entries.empty()) {
        values = {};
    } else if (count == 0 || !values.entries.empty()) {
        values += counts;
    }
}

void PooledChannel::add(const ChannelStatistics& frame, const Tally& tally) {
    addValues(frame.count, tally.values);
    count += frame.count;
    nonzero += tally.nonzero;
    // Of the two zeros, neither must depend on the order.
    min = std::min(min, frame.min == 0 ? Number() : frame.min);
    max = std::max(max, frame.max == 0 ? Number() : frame.max);
    if (frame.integral) {
        integerSum += frame.integerSum;
        integerSquares += frame.integerSquares;
    } else if (frame.count > 0 && magnitudeOf(frame) < largestToSum) {
        floatSum.add(frame.floatSum);
        if (magnitudeOf(frame) >= largestToSquare) {
            return;
        }
        // The deviations are moved from the mean to zero in a form that its rounding hardly
        // touches.
        const double mean = frame.mean();
        floatSquares.add(frame.floatDeviations);
        floatSquares.addProduct(2 * mean, frame.floatSum);
        floatSquares.addProduct(-static_cast<double>(frame.count), mean, mean);
    }
}

void PooledChannel::add(const PooledChannel& other) {
    addValues(other.count, other.values);
    addWithinRange(count, other.count);
    addWithinRange(integerSum, other.integerSum);
    integerSquares += other.integerSquares;
    nonzero += other.nonzero;
    floatSum.add(other.floatSum);
    floatSquares.add(other.floatSquares);
    min = std::min(min, other.min);
    max = std::max(max, other.max);
}

ChannelStatistics PooledChannel::statistics(SampleType type) const {
    ChannelStatistics all{.integral = !isFloating(type),
                          .count = count,
                          .integerSum = integerSum,
                          .integerSquares = integerSquares,
                          .floatSum = floatSum.value(),
                          .min = min,
                          .max = max};
    if (all.integral || count == 0) {
        return all;
    }
    if (magnitudeOf(all) >= largestToSum) {
        all.floatSum =
            (min <= -largestToSum ? -HUGE_VAL : 0) + (max >= largestToSum ? HUGE_VAL : 0);
    } else if (min < max && magnitudeOf(all) >= largestToSquare) {
        all.floatDeviations = HUGE_VAL;
    } else if (min < max) {
        const double mean = all.mean();
        ExactSum deviations = floatSquares;
        for (const double term : floatSum.terms()) {
            deviations.addProduct(-2 * mean, term);
        }
        deviations.addProduct(static_cast<double>(count), mean, mean);
        all.floatDeviations = deviations.value();
    }
    return all;
}

void Summary::add(const ImageFormat& format, std::span<const ChannelStatistics> channels) {
    Group& group = groupFor(*this, {}, format);
    ++group.frames;
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        group.channels[channel].add(channels[channel]);
    }
    hasNonzero = false;
}

void Summary::add(const measures::Findings& frame, const std::vector<Region>* regions) {
    std::set<const Group*> seen;
    for (std::size_t region = 0; region < frame.regionCount; ++region) {
        Group& group =
            groupFor(*this, regions != nullptr ? (*regions)[region].name : "", frame.format);
        group.frames += seen.insert(&group).second ? 1U : 0U;
        for (std::size_t channel = 0; channel < group.channels.size(); ++channel) {
            if (!frame.has(region, channel)) {
                continue;
            }
            const measures::Reading reading = frame.reading(region, channel);
            static const Tally uncounted;
            group.channels[channel].add(*reading.totals,
                                        reading.tally != nullptr ? *reading.tally : uncounted);
            hasNonzero = hasNonzero && reading.tally != nullptr;
        }
    }
}

Summary& Summary::operator+=(const Summary& other) {
    for (const auto& [key, theirs] : other.groups) {
        Group& group = groups[key];
        group.channels.resize(theirs.channels.size());
        addWithinRange(group.frames, theirs.frames);
        for (std::size_t channel = 0; channel < theirs.channels.size(); ++channel) {
            group.channels[channel].add(theirs.channels[channel]);
        }
    }
    hasNonzero = hasNonzero && other.hasNonzero;
    return *this;
}

std::vector<SummaryRow> Summary::rows() const {
    const std::map<SampleType, Mixture> mixtures = mixturesOf(*this);
    std::vector<SummaryRow> all;
    for (auto next = groups.begin(); next != groups.end();) {
        const Key& first = next->first;
        std::map<std::size_t, std::pair<std::uint64_t, PooledChannel>> byRow;
        for (; next != groups.end() && next->first.region == first.region &&
               next->first.type == first.type;
             ++next) {
            const auto& [key, group] = *next;
            for (std::size_t channel = 0; channel < group.channels.size(); ++channel) {
                const auto [low, high] = mixtures.at(key.type).rowsOf(key, channel);
                for (std::size_t row = low; row <= high; ++row) {
                    byRow[row].first += group.frames;
                    byRow[row].second.add(group.channels[channel]);
                }
            }
        }
        for (const auto& [channel, pooled] : byRow) {
            all.push_back(
                {first.region, first.type, channel, pooled.first,
                 pooled.second.statistics(first.type),
                 Tally{pooled.second.count, pooled.second.nonzero, {}, pooled.second.values}});
        }
    }
    std::ranges::stable_sort(all, naturalLess, &SummaryRow::region);
    return all;
}

std::vector<std::string> Summary::notices(bool valuesWanted) const {
    std::vector<std::string> lines;
    for (const auto& [type, mixture] : mixturesOf(*this)) {
        if (valuesWanted && !ValueCounts::suits(type)) {
            lines.push_back(fmt::format("the {} frames have too many values to pool a percentile "
                                        "or a histogram; convert them, as with -f convert:type=u16",
                                        toString(type)));
        }
        if (mixture.grey && mixture.color) {
            lines.push_back(fmt::format("some {} frames are grey and some are colour, so the grey "
                                        "ones count in all three colour channels",
                                        toString(type)));
        }
        if (mixture.dataCounts.size() + (mixture.grey || mixture.color ? 1 : 0) > 1) {
            lines.push_back(fmt::format("the {} frames do not all have the same channels, which "
                                        "are pooled by their number",
                                        toString(type)));
        }
    }
    return lines;
}

void checkSummaryColumns(const measures::Columns& columns) {
    const auto pools = [](const measures::Definition& column) {
        return column.scope() == measures::Scope::Channel && !column.readsInner;
    };
    std::string choices;
    for (const measures::Definition& column : measures::catalogue()) {
        choices += pools(column) ? fmt::format(", {}", column.name) : "";
    }
    for (const measures::Column& column : columns.each()) {
        if (!pools(*column.definition) || column.reachesOut()) {
            throw UsageError(
                fmt::format("a summary cannot pool '{}'; use measure, or choose from{}",
                            column.name, choices.substr(1)));
        }
    }
}

void requireValues(std::span<const SummaryRow> rows) {
    for (const SummaryRow& row : rows) {
        if (ValueCounts::suits(row.type) && !row.hasValues()) {
            throw Error("percentiles and histograms need the count of each value, which a part "
                        "lacks; make each with --histogram, or a percentile");
        }
    }
}

std::string summaryTable(const Summary& summary, const TableSpec& spec) {
    const measures::Columns& columns = spec.figures();
    checkSummaryColumns(columns);
    if (columns.needs(measures::Need::Counts) && !summary.hasNonzero) {
        throw Error("non-zero samples were not counted in every part; save each with that column");
    }
    std::vector<std::string_view> names{"region", "type", "channel", "frames"};
    for (const measures::Column& column : columns.each()) {
        names.push_back(column.name);
    }
    TableWriter writer(spec.format, names);
    std::vector<SummaryRow> rows = summary.rows();
    if (columns.needs(measures::Need::Quantile)) {
        requireValues(rows);
    }
    for (SummaryRow& row : rows) {
        row.tally.quantiles = row.tally.values.quantiles(columns.fractions());
        writer.text(row.region).text(toString(row.type)).integer(row.channel).integer(row.frames);
        for (const measures::Column& column : columns.each()) {
            const bool known =
                column.definition->need != measures::Need::Quantile || row.hasValues();
            const measures::Cell cell =
                !known
                    ? measures::Cell()
                    : column.cell({.totals = &row.totals, .tally = &row.tally, .ddof = spec.ddof});
            const bool scaled = spec.normalize && column.definition->sampleUnits &&
                                !std::holds_alternative<std::monostate>(cell);
            writer.figure(scaled ? measures::toNumber(cell) / fullScale(row.type) : cell);
        }
    }
    return writer.header() + writer.take();
}

std::string histogramTable(const Summary& summary, TableFormat format) {
    const std::vector<SummaryRow> rows = summary.rows();
    requireValues(rows);
    TableWriter writer(format, {"region", "type", "channel", "value", "count"});
    for (const SummaryRow& row : rows) {
        const std::string region = writer.encode(row.region);
        for (const auto& [value, count] : row.tally.values.entries) {
            writer.cell(region).text(toString(row.type)).integer(row.channel);
            writer.number(value).integer(count);
        }
    }
    return writer.header() + writer.take();
}

} // namespace txs::engine
