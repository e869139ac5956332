#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace txs::io::region_io {

using Cells = std::vector<std::string>;

struct Row {
    /// Without spaces around them, or the empty ones at the end of the row.
    Cells cells{};
    std::size_t line = 0;
    /// A blank row, or the header again, stands above it.
    bool afterGap = false;

    /// Empty past the end of the row.
    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column < cells.size() ? cells[column] : std::string_view();
    }
};

/// Reads a table's rows. A cell in double quotes may hold delimiters, "" and line breaks.
class RowReader {
public:
    /// A space as the delimiter stands for any run of spaces and tabs.
    RowReader(std::string_view text, char delimiter, std::size_t firstLine = 1)
        : rest_(text), delimiter_(delimiter), nextLine_(firstLine) {}

    /// Moves to the next row that is neither blank nor the header. False at the end.
    bool next(const Cells& header = {});
    [[nodiscard]] const Row& row() const { return row_; }

private:
    void readRow();
    std::string takeQuoted();

    std::string_view rest_;
    char delimiter_;
    std::size_t nextLine_;
    Row row_;
};

/// A fraction, a score or an angle. It has no thousands, so a comma can only be a decimal one.
std::optional<double> smallNumberIn(std::string_view cell);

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
