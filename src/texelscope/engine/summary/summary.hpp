#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/exact_sum.hpp"
#include "core/region.hpp"
#include "engine/tables/table.hpp"

namespace txs::engine {

/// The samples of one channel of many frames. Nothing in it is rounded, so no order shows.
struct PooledChannel {
    std::uint64_t count = 0;
    std::uint64_t nonzero = 0;
    __int128_t integerSum = 0;
    Wide256 integerSquares{};
    /// Of the frames with no infinite or vast sample. `min` and `max` tell of the others.
    ExactSum floatSum{};
    ExactSum floatSquares{};
    Number min = ChannelStatistics{}.min;
    Number max = ChannelStatistics{}.max;
    /// Empty unless those of every frame were counted.
    ValueCounts values{};

    void add(const ChannelStatistics& frame, const Tally& tally = {});
    /// Throws Error if a total would overflow.
    void add(const PooledChannel& other);
    [[nodiscard]] ChannelStatistics statistics(SampleType type) const;
    bool operator==(const PooledChannel&) const = default;

private:
    void addValues(std::uint64_t samples, const ValueCounts& counts);
};

struct SummaryRow {
    /// Empty for whole frames.
    std::string region{};
    SampleType type = SampleType::U8;
    std::size_t channel = 0;
    /// Those that have the region and the channel.
    std::uint64_t frames = 0;
    ChannelStatistics totals{};
    /// Without quantiles, which follow from its values.
    Tally tally{};

    /// Whether its percentiles and its histogram are known.
    [[nodiscard]] bool hasValues() const {
        return totals.count == 0 || !tally.values.entries.empty();
    }
};

/// The pooled figures of a set of frames, by region name and sample type. However the frames are
/// ordered, split and added up, the value is the same.
struct Summary {
    /// Kinds of frame stay apart until `rows`, since only then is it known whether any has colour.
    struct Key {
        std::string region{};
        SampleType type = SampleType::U8;
        int channels = 1;
        bool dataChannels = false;
        // NOLINTNEXTLINE(modernize-use-nullptr): the check misreads a defaulted comparison.
        std::strong_ordering operator<=>(const Key&) const = default;
    };
    struct Group {
        std::uint64_t frames = 0;
        std::vector<PooledChannel> channels{};
        bool operator==(const Group&) const = default;
    };

    std::map<Key, Group> groups{};
    /// Whether the non-zero samples of every frame were counted.
    bool hasNonzero = true;

    /// A whole frame, measured in full detail.
    void add(const ImageFormat& format, std::span<const ChannelStatistics> channels);
    /// Likewise with these regions or, if null, as a whole frame.
    void add(const measures::Findings& frame, const std::vector<Region>* regions);
    Summary& operator+=(const Summary& other);
    friend Summary operator+(Summary first, const Summary& second) { return first += second; }
    bool operator==(const Summary&) const = default;

    /// By name in natural order, then type and channel.
    [[nodiscard]] std::vector<SummaryRow> rows() const;
    /// One line for each way in which `rows` pools frames that differ and, if `valuesWanted`, for
    /// each type that has none.
    [[nodiscard]] std::vector<std::string> notices(bool valuesWanted = false) const;
};

/// Throws UsageError for a column that cannot be pooled.
void checkSummaryColumns(const measures::Columns& columns);

/// Throws Error if the values of a type that suits that were not counted.
void requireValues(std::span<const SummaryRow> rows);

/// With its header. Throws Error if it is to show `nonzero` or a percentile, which was not counted.
std::string summaryTable(const Summary& summary, const TableSpec& spec);

/// A row for each value that occurs in each of the summary's rows. Throws likewise.
std::string histogramTable(const Summary& summary, TableFormat format);

} // namespace txs::engine
