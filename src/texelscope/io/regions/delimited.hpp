#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace txs::io::region_io {

/// Reads a table's rows. A cell in double quotes may hold delimiters, "" and line breaks.
class RowReader {
public:
    /// A space as the delimiter stands for any run of spaces and tabs.
    RowReader(std::string_view text, char delimiter, std::size_t firstLine = 1)
        : rest_(text), delimiter_(delimiter), nextLine_(firstLine) {}

    /// Moves to the next row that is neither blank nor a # comment. False at the end.
    bool next();

    /// Without spaces around them, or the empty ones at the end of the row.
    [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
    /// Empty past the end of the row.
    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column < cells_.size() ? cells_[column] : std::string_view();
    }
    [[nodiscard]] std::size_t line() const { return line_; }

private:
    void readRow();
    std::string takeQuoted();

    std::string_view rest_;
    char delimiter_;
    std::size_t nextLine_;
    std::size_t line_ = 0;
    std::vector<std::string> cells_;
};

/// Reads numbers with a decimal point or a decimal comma. Whether 1,234 and 1.234 are fractions or
/// thousands is settled by the table's other numbers, so it sees all of them first.
class NumberStyle {
public:
    explicit NumberStyle(char delimiter) : semicolons_(delimiter == ';') {}

    static bool isNumber(std::string_view cell);
    void observe(std::string_view cell);
    /// Throws Error if the cell is not a number, or could be either of two.
    [[nodiscard]] double parse(std::string_view cell) const;

private:
    bool semicolons_;
    bool sawPoint_ = false;
    bool sawComma_ = false;
    bool sawWhole_ = false;
};

} // namespace txs::io::region_io
