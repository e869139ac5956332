#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/statistics.hpp"
#include "engine/tables/trace.hpp"
#include "measures/findings.hpp"

namespace txs::engine {

enum class TableFormat : std::uint8_t { Csv, JsonLines };

/// A whole number in full, or else the shortest text that reads back the same, in any locale.
std::string formatNumber(double value);

/// In quotes. Bytes that are not UTF-8 become U+FFFD.
std::string jsonString(std::string_view text);

/// Builds the rows of any table, cell by cell. A row ends with its last column.
class TableWriter {
public:
    TableWriter(TableFormat format, const std::vector<std::string_view>& columns);

    /// The CSV header line. JSON Lines has none.
    [[nodiscard]] const std::string& header() const { return header_; }

    /// Quoted where needed. In CSV, text that a spreadsheet would run gets an apostrophe.
    TableWriter& text(std::string_view value) { return cell(encode(value)); }
    TableWriter& integer(__int128_t value);
    /// JSON has no infinity or NaN, so there they are the strings "inf", "-inf" and "nan".
    TableWriter& number(double value);
    /// Empty in CSV and null in JSON.
    TableWriter& blank();
    TableWriter& figure(const measures::Cell& value);

    /// For text that repeats on many rows: encode it once, then add it with `cell`.
    [[nodiscard]] std::string encode(std::string_view value) const;
    TableWriter& cell(std::string_view encoded);

    /// Hands over the rows so far.
    std::string take();
    [[nodiscard]] std::size_t bytes() const { return used_; }

private:
    char* beginCell(std::size_t room);
    TableWriter& endCell(char* end);

    TableFormat format_;
    std::string header_;
    /// What precedes each column's value.
    std::vector<std::string> leads_;
    std::size_t column_ = 0;
    std::string buffer_;
    std::size_t used_ = 0;
};

enum class TableShape : std::uint8_t {
    /// A row for each frame, region and channel.
    Long,
    /// A row for each frame.
    Wide,
    /// A row for each region name, sample type and channel, once all frames are done.
    Summary
};

/// The table of `texelscope measure` and `run` or, with SumOnly, of `texelscope sum`.
struct TableSpec {
    Detail detail = Detail::Full;
    TableFormat format = TableFormat::Csv;
    int ddof = 0;
    /// SumOnly uses it. The inexact methods add the columns method, low and high.
    SumOptions sum{};
    /// With none, the usual ones for the detail.
    measures::Columns columns{};
    TableShape shape = TableShape::Long;
    /// These add the columns net and dff.
    TraceOptions trace{};
    /// Seconds between time points, in place of the files' own.
    std::optional<double> interval{};
    /// A summary's figures are shares of full scale.
    bool normalize = false;
    /// A summary keeps the count of each value, though no column may need that.
    bool histogram = false;
    /// The regions are objects that lie in others, so the usual columns end with parent.
    bool parents = false;

    [[nodiscard]] const measures::Columns& figures() const;
    /// The figures, with all the work that the table needs.
    [[nodiscard]] measures::Columns work() const;
    /// Its rows depend on other frames, so an OrderedTable writes them.
    [[nodiscard]] bool ordered() const {
        return shape == TableShape::Wide || trace.any() || interval;
    }
    /// Each frame's rows stand alone, so any thread's ResultTable writes them.
    [[nodiscard]] bool plain() const { return shape == TableShape::Long && !ordered(); }
};

/// Writes the rows of a plain TableSpec's table, one for each channel.
class ResultTable {
public:
    explicit ResultTable(const TableSpec& spec);

    [[nodiscard]] const std::string& header() const { return writer_.header(); }
    /// The file of the rows that follow.
    void setFile(std::string_view path) { file_ = writer_.encode(path); }
    /// For columns that need only totals. `region` is empty for a whole frame.
    void add(std::size_t frame, std::string_view region,
             std::span<const ChannelStatistics> channels);
    /// One of the regions that were measured. An inexact method gives `bounds`.
    void add(std::size_t frame, std::string_view name, const measures::Findings& found,
             std::size_t region, std::span<const ChannelSum> bounds = {});

    std::string take() { return writer_.take(); }
    [[nodiscard]] std::size_t bytes() const { return writer_.bytes(); }

private:
    /// `name` is encoded.
    void addRow(std::size_t frame, std::string_view name, std::size_t channel,
                const measures::Reading& reading);

    TableSpec spec_;
    std::vector<measures::Column> columns_;
    TableWriter writer_;
    std::string file_;
};

} // namespace txs::engine
