// Finds a table in text: its delimiter, its header and its first row.

#include <algorithm>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/table/table.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

constexpr std::string_view delimiters = "\t;,| ";

struct TableLayout {
    std::string_view rows{};
    std::size_t firstLine = 1;
    char delimiter = ',';
    Cells header{};
    /// The header was made up for rows that are each a polygon.
    bool ragged = false;

    [[nodiscard]] RowReader reader() const { return {rows, delimiter, firstLine}; }
    [[nodiscard]] Table table() const {
        return {.header = header,
                .rows =
                    [layout = *this](const Table::Visit& visit) {
                        for (RowReader each = layout.reader(); each.next(layout.header);) {
                            visit(each.row());
                        }
                    },
                .style = NumberStyle(delimiter),
                .ragged = ragged};
    }
};

Cells cellsOfLine(std::string_view line, char delimiter) {
    RowReader reader(line, delimiter);
    return reader.next() ? reader.row().cells : Cells();
}

/// The first layout that `suits` accepts, of each line near the top split each way.
template <typename Test>
std::optional<TableLayout> findLayout(std::string_view text, Test&& suits) {
    int titles = 0;
    for (std::size_t number = 1; !text.empty() && titles < mostTitleLines; ++number) {
        const std::string_view from = text;
        const std::string_view line = takeLine(text);
        if (trimmed(line).empty()) {
            continue;
        }
        ++titles;
        for (const char delimiter : delimiters) {
            TableLayout layout{.rows = from, .firstLine = number, .delimiter = delimiter};
            if (suits(line, layout)) {
                return layout;
            }
        }
    }
    return std::nullopt;
}

std::optional<TableLayout> layoutByHeader(std::string_view text, const RegionOptions& options) {
    return findLayout(text, [&](std::string_view line, TableLayout& layout) {
        line = line.substr(0, 1 << 16);
        // Every header that is known has one of these, which spares most rows the splitting.
        if (line.find_first_of("xXtTwW") == std::string_view::npos) {
            return false;
        }
        // NumPy writes its header as a comment.
        layout.header = cellsOfLine(line.substr(line.starts_with("# ") ? 2 : 0), layout.delimiter);
        takeLine(layout.rows);
        ++layout.firstLine;
        const std::optional<Columns> columns = columnsOf(layout.header, options);
        if (!columns) {
            return false;
        }
        // A title may speak of x and y too, but no numbers stand under it.
        RowReader reader = layout.reader();
        while (reader.next() && reader.row().cell(0).starts_with('#')) {
        }
        const std::string_view first = reader.row().cell(columns->numbers[0]);
        return reader.row().cells.empty() || NumberStyle::isNumber(first) ||
               (layout.delimiter != ' ' && layout.header.size() > 1) ||
               (columns->packed && first.starts_with('['));
    });
}

/// The rows start at the first line that has numbers where --region-columns puts them.
TableLayout layoutByOption(std::string_view text, const RegionOptions& options) {
    const std::optional<Columns> columns = columnsOf(options.columns, options);
    if (!columns) {
        throw Error("--region-columns names no shape; give such columns as name,x,y or "
                    "-,xmin,ymin,xmax,ymax");
    }
    const std::optional<TableLayout> found = findLayout(text, [&](std::string_view line,
                                                                  TableLayout& layout) {
        const Row row{cellsOfLine(line, layout.delimiter)};
        layout.header = options.columns;
        return std::all_of(columns->numbers.begin(), columns->numbers.end(), [&](std::size_t at) {
            return columns->packed ? row.cell(at).starts_with('[')
                                   : NumberStyle::isNumber(row.cell(at));
        });
    });
    if (!found) {
        throw Error("no row has numbers in the columns that --region-columns names; give a name or "
                    "- for each column, in order");
    }
    return *found;
}

TableLayout layoutWithoutHeader(std::string_view text, const RegionOptions& options) {
    std::string_view above;
    const std::optional<TableLayout> found = findLayout(text, [&](std::string_view line,
                                                                  TableLayout& layout) {
        const Cells cells = cellsOfLine(line, layout.delimiter);
        if (line.starts_with('#') ||
            std::count_if(cells.begin(), cells.end(), NumberStyle::isNumber) < 2) {
            above = layout.delimiter == delimiters.back() && !line.starts_with('#') ? line : above;
            return false;
        }
        const bool headed =
            layout.delimiter != ' ' && cellsOfLine(above, layout.delimiter).size() == cells.size();
        within("line", layout.firstLine,
               [&] { layout.header = titlesFor(headed ? Cells() : cells, options); });
        layout.ragged = std::count(layout.header.begin(), layout.header.end(), "x0") == 1;
        return true;
    });
    if (!found) {
        refuseFormat("this text is not a region file, or");
    }
    return *found;
}

/// Rows of one length could as well be boxes with scores, as could a lone one with negative
/// numbers, such as MOT and KITTI have. "20,20;90,20" could be two numbers.
void doubtPolygonRows(const TableLayout& layout, const RegionOptions& options) {
    std::size_t rows = 0;
    bool oneLength = true;
    bool pairs = true;
    bool negative = false;
    for (RowReader reader = layout.reader(); reader.next(); ++rows) {
        const Cells& cells = reader.row().cells;
        oneLength = oneLength && cells.size() == layout.header.size();
        negative = negative || std::ranges::any_of(cells, [](const std::string& cell) {
                       return cell.starts_with('-');
                   });
        pairs = pairs && std::all_of(cells.begin() + 1, cells.end() - (cells.size() > 1 ? 1 : 0),
                                     [](const std::string& cell) {
                                         return cell.find_first_of(", ") != std::string::npos;
                                     });
    }
    if (pairs) {
        throw Error(
            fmt::format("line {}: a cell could be one number or a vertex; part all the numbers "
                        "alike, or use --shapes polygon if each cell is one",
                        layout.firstLine));
    }
    if (oneLength && (rows > 1 || negative || layout.header.back() == "y2")) {
        options.notice("each row is read as a polygon, x,y,x,y; if so use --shapes polygon, or "
                       "else name the columns with --region-columns");
    }
}

ImageDrafts readTextTable(std::string_view text, const RegionOptions& options) {
    std::optional<TableLayout> found =
        options.columns.empty() ? layoutByHeader(text, options) : layoutByOption(text, options);
    const TableLayout layout = found ? std::move(*found) : layoutWithoutHeader(text, options);
    if (text.size() / 4 >= limits::verticesInFile) {
        checkVertexCount(1 + countWordsAfter(layout.rows, '\n'));
    }
    if (layout.ragged && !options.numbers) {
        doubtPolygonRows(layout, options);
    }
    ImageDrafts drafts;
    readTable(layout.table(), options, drafts);
    return drafts;
}

} // namespace

bool hasTableHeader(std::string_view text) {
    return layoutByHeader(text, {}).has_value();
}

std::optional<Table> tableUnder(std::string_view text, bool (*isHeader)(const Cells&)) {
    const std::optional<TableLayout> found =
        findLayout(text, [&](std::string_view line, TableLayout& layout) {
            layout.header = cellsOfLine(line.substr(0, 1 << 16), layout.delimiter);
            takeLine(layout.rows);
            ++layout.firstLine;
            return isHeader(layout.header);
        });
    return found ? std::optional(found->table()) : std::nullopt;
}

const RegionFormat& tableFormat() {
    static const RegionFormat format{.name = "table",
                                     .title = "a table of x and y",
                                     .extensions = {".csv", ".tsv"},
                                     .syntax = RegionFormat::Syntax::Text,
                                     .recognises = [](RegionFile&) { return true; },
                                     .open =
                                         [](RegionFile& file) {
                                             return file.sourceOf(
                                                 readTextTable(file.content.all(), file.reading));
                                         }};
    return format;
}

} // namespace txs::io::region_io
