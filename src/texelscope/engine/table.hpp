#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/statistics.hpp"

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
    TableWriter& integer(__uint128_t value);
    /// JSON has no infinity or NaN, so there they are the strings "inf", "-inf" and "nan".
    TableWriter& number(double value);
    /// Empty in CSV and null in JSON.
    TableWriter& blank();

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

/// The table of `texelscope measure` and `run` or, with SumOnly, of `texelscope sum`.
struct TableSpec {
    Detail detail = Detail::Full;
    TableFormat format = TableFormat::Csv;
    int ddof = 0;
    /// SumOnly uses it. The inexact methods add the columns method, low and high.
    SumOptions sum{};
};

/// Writes the rows of a TableSpec's table, one for each channel.
class ResultTable {
public:
    explicit ResultTable(const TableSpec& spec);

    [[nodiscard]] const std::string& header() const { return writer_.header(); }
    /// The file of the rows that follow.
    void setFile(std::string_view path) { file_ = writer_.encode(path); }
    /// `region` is empty for a whole frame.
    void add(std::size_t frame, std::string_view region,
             std::span<const ChannelStatistics> channels);
    void add(std::size_t frame, std::span<const ChannelSum> channels);

    std::string take() { return writer_.take(); }
    [[nodiscard]] std::size_t bytes() const { return writer_.bytes(); }

private:
    void addTotals(const ChannelStatistics& channel);
    void addIf(bool known, double value);

    TableSpec spec_;
    TableWriter writer_;
    std::string file_;
};

} // namespace txs::engine
