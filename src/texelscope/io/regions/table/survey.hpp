#pragma once

#include <set>
#include <string>
#include <vector>

#include "io/regions/table/table.hpp"

namespace txs::io::region_io {

/// A first pass over a table, for what its titles leave open: how it writes numbers, and which
/// columns name the images and part the regions.
class TableSurvey {
public:
    /// `drafts` gets the names that a column with an unknown title may give the images.
    TableSurvey(Table table, const RegionOptions& options, ImageDrafts& drafts);

    [[nodiscard]] const Table& table() const { return table_; }
    [[nodiscard]] const Columns& columns() const { return columns_; }
    /// Columns that behave as a region's number would, though their titles do not say so.
    [[nodiscard]] const std::vector<std::size_t>& unusedKeys() const { return unusedKeys_; }
    /// A name may start with #, and so does a spreadsheet's #DIV/0!.
    [[nodiscard]] bool isComment(const Row& row) const;

    [[nodiscard]] std::string titleOf(std::size_t column) const;
    /// Gives one notice of each kind, as told by its advice. Line 0 is the whole table.
    void doubt(std::size_t line, std::string_view cause, std::string_view advice);

private:
    struct ColumnRuns;

    void settleColumns(const std::vector<ColumnRuns>& runs);
    void doubtImageSize(const std::vector<ColumnRuns>& runs);
    void noteOtherNames(const std::vector<ColumnRuns>& runs, ImageDrafts& drafts) const;

    Table table_;
    const RegionOptions& options_;
    Columns columns_;
    std::vector<std::size_t> unusedKeys_;
    /// Filled only where some row starts with #, which is a comment if the rest is among these.
    std::set<std::string, std::less<>> firstCells_;
    std::set<std::string, std::less<>> doubts_;
};

} // namespace txs::io::region_io
