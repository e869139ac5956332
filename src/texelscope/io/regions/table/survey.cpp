#include "io/regions/table/survey.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "core/parse_number.hpp"
#include "io/regions/matching.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {

/// How a column's values run from row to row. An empty cell repeats the one above.
struct TableSurvey::ColumnRuns {
    std::string value{};
    std::size_t rows = 0;
    std::size_t values = 0;
    bool repeats = false;
    /// Each value so far was kept for the three rows of a polygon.
    bool steady = true;
    bool imageNames = true;

    void see(std::string_view cell) {
        if (!cell.empty() && cell != value) {
            steady = steady && (values == 0 || rows >= 3);
            ++values;
            imageNames = imageNames && isImageName(cell);
            value = cell;
            rows = 0;
        }
        repeats = ++rows > 1 || repeats;
    }
};

void TableSurvey::doubt(std::size_t line, std::string_view cause, std::string_view advice) {
    if (doubts_.emplace(advice).second) {
        options_.notice(line == 0 ? fmt::format("{}; {}", cause, advice)
                                  : fmt::format("{} {}: {}; {}", table_.noun, line, cause, advice));
    }
}

std::string TableSurvey::titleOf(std::size_t column) const {
    return excerpt(table_.header[column]);
}

bool TableSurvey::isComment(const Row& row) const {
    const std::string_view first = row.cell(0);
    if (!first.starts_with('#')) {
        return false;
    }
    const bool spaced = first.size() == 1 || first[1] == ' ';
    const std::size_t last = std::min(columns_.numbers.back(), row.cells.size() - 1);
    if (table_.noun != "line" || (columns_.packed && row.cell(last).starts_with('['))) {
        return false;
    }
    if (columns_.numbers[0] == 0) {
        return spaced || !NumberStyle::isNumber(row.cell(last));
    }
    return !NumberStyle::isNumber(row.cell(columns_.numbers[0])) ||
           !NumberStyle::isNumber(row.cell(last)) || firstCells_.contains(trimmed(first.substr(1)));
}

TableSurvey::TableSurvey(Table table, const RegionOptions& options, ImageDrafts& drafts)
    : table_(std::move(table)), options_(options),
      columns_(columnsOf(table_.header, options).value_or(Columns{})) {
    std::vector<ColumnRuns> runs(table_.header.size());
    std::vector<bool> isNumber(runs.size());
    for (const std::size_t column : columns_.numbers) {
        isNumber[column] = true;
    }
    bool hashes = false;
    table_.rows([&](const Row& row) {
        hashes = hashes || row.cell(0).starts_with('#');
        if (isComment(row)) {
            return;
        }
        // More than a whole turn is not in radians, though under "r" it may be no angle at all.
        const double angle = smallNumberIn(row.cell(columns_.angle)).value_or(0);
        if (!columns_.angleUnit && std::abs(angle) > 2 * std::numbers::pi + 0.05 &&
            !sameWord(table_.header[columns_.angle], "r")) {
            columns_.angleUnit = 1;
        }
        for (std::size_t column = 0; column < std::min(runs.size(), row.cells.size()); ++column) {
            runs[column].see(row.cells[column]);
            if (isNumber[column]) {
                table_.style.observe(row.cells[column]);
            }
        }
    });
    if (hashes && !isNumber[0]) {
        table_.rows([&](const Row& row) { firstCells_.emplace(row.cell(0)); });
    }
    settleColumns(runs);
    doubtImageSize(runs);
    noteOtherNames(runs, drafts);
}

void TableSurvey::settleColumns(const std::vector<ColumnRuns>& runs) {
    for (std::size_t column = 0; column < runs.size() && columns_.image == noColumn; ++column) {
        if (runs[column].values > 0 && runs[column].imageNames && table_.header[column] != "-") {
            columns_.image = column;
        }
    }
    std::erase(columns_.keys, columns_.image);
    // A column of file names may be called frame.
    columns_.frame = columns_.frame == columns_.image ? noColumn : columns_.frame;
    for (const std::size_t column : columns_.counters) {
        if (columns_.holdVertices() && runs[column].repeats && runs[column].values > 1) {
            columns_.keys.push_back(column);
        }
    }
    // Otherwise it numbers the vertices.
    if (columns_.holdVertices() && columns_.id != noColumn && !runs[columns_.id].repeats) {
        columns_.id = noColumn;
    }
    if (columns_.kind != Columns::Kind::Napari &&
        (columns_.name == noColumn || columns_.name == columns_.image)) {
        const auto named = std::ranges::find_if(columns_.keys, [&](std::size_t column) {
            return column != columns_.frame && column != columns_.z && column != columns_.t;
        });
        // A track is known by its id on every frame.
        columns_.name = named != columns_.keys.end() ? *named
                        : columns_.frame != noColumn ? columns_.id
                                                     : noColumn;
    }
    for (const std::size_t column : columns_.planes) {
        if (runs[column].values > 1) {
            doubt(0, fmt::format("its shapes lie on several planes, by column {}", titleOf(column)),
                  "each one is applied to every frame, unless the column is called frame and "
                  "counts from 0");
        }
    }
    for (const std::size_t column : columns_.unknown) {
        const ColumnRuns& run = runs[column];
        if (columns_.holdVertices() && column != columns_.image && run.steady && run.values > 1 &&
            run.rows >= 3) {
            unusedKeys_.push_back(column);
        }
    }
    if (columns_.kind == Columns::Kind::Vertex && columns_.figure != noColumn &&
        runs[columns_.figure].values > 1 &&
        (!runs[columns_.figure].steady || runs[columns_.figure].rows < 3)) {
        doubt(0,
              fmt::format("each row is read as a vertex, though it has its own {}",
                          titleOf(columns_.figure)),
              "if the rows are boxes, name their columns with --region-columns");
    }
}

/// A column with any title may name the images, which shows once an input has such a name.
void TableSurvey::noteOtherNames(const std::vector<ColumnRuns>& runs, ImageDrafts& drafts) const {
    const auto varies = [&](std::size_t column) { return runs[column].values > 1; };
    if (columns_.image != noColumn || !table_.image.empty() ||
        std::ranges::none_of(columns_.unknown, varies)) {
        return;
    }
    table_.rows([&](const Row& row) {
        for (const std::size_t column : columns_.unknown) {
            const std::string_view cell = row.cell(column);
            const bool padded = cell.size() > 1 && cell[0] == '0' && isDigit(cell[1]);
            if (varies(column) && !cell.empty() && (padded || !NumberStyle::isNumber(cell))) {
                drafts.of({}).otherNames.try_emplace(std::string(cell), titleOf(column));
            }
        }
    });
}

/// Beside x and y, a width and a height that never change may be the image's.
void TableSurvey::doubtImageSize(const std::vector<ColumnRuns>& runs) {
    const std::vector<std::size_t>& at = columns_.numbers;
    if (columns_.layout != NumberLayout::CornerAndSize || columns_.packed ||
        runs[at[2]].values != 1 || runs[at[3]].values != 1 || runs[at[2]].rows < 3) {
        return;
    }
    // A frame with fewer than three rows has no polygon.
    bool inside = columns_.frame == noColumn || runs[columns_.frame].steady;
    table_.rows([&](const Row& row) {
        const auto value = [&](std::size_t index) {
            return parseNumber(row.cell(at[index])).value_or(0);
        };
        inside = inside && value(0) <= value(2) && value(1) <= value(3);
    });
    if (inside) {
        doubt(0, "each row is read as a box, though all have one width and height",
              "if those are the image's, pass over them with --region-columns");
    }
}

} // namespace txs::io::region_io
