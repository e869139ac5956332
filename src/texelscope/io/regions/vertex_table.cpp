#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "io/regions/delimited.hpp"
#include "io/regions/readers.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t noColumn = std::numeric_limits<std::size_t>::max();
constexpr std::string_view delimiters = "\t;,| ";

struct TableLayout {
    std::string_view rows{};
    std::size_t firstLine = 1;
    char delimiter = ',';
    Cells header{};
    std::size_t x = noColumn;
    std::size_t y = noColumn;
    std::size_t name = noColumn;
    /// With `name`, a change in any of these starts a new region.
    std::vector<std::size_t> keys{};
    /// napari's tables alone have one.
    std::size_t shapeType = noColumn;

    [[nodiscard]] RowReader reader() const { return {rows, delimiter, firstLine}; }
};

/// In lower case and without punctuation: "Pos_X (px)" is pos, x, px.
Cells wordsOf(std::string_view title) {
    Cells words(1);
    for (const char letter : lowerCase(title)) {
        if (std::string_view(" _-.()[]/#:").find(letter) == std::string_view::npos) {
            words.back() += letter;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    std::erase(words, "");
    return words;
}

/// Each title's words run together, without those that only say it is a place in pixels.
Cells plainTitles(const Cells& header) {
    Cells titles;
    for (const std::string& title : header) {
        std::string& plain = titles.emplace_back();
        for (const std::string& word : wordsOf(title)) {
            if (!isAnyOf(word, {"px", "pixel", "pixels", "pos", "position", "coord", "coordinate",
                                "point"})) {
                plain += word;
            }
        }
    }
    return titles;
}

std::size_t columnNamed(const Cells& titles, std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
        if (const auto found = std::find(titles.begin(), titles.end(), choice);
            found != titles.end()) {
            return static_cast<std::size_t>(found - titles.begin());
        }
    }
    return noColumn;
}

bool findColumns(TableLayout& layout) {
    const Cells titles = plainTitles(layout.header);
    layout.shapeType = columnNamed(titles, {"shapetype"});
    if (layout.shapeType != noColumn && columnNamed(titles, {"axis0"}) != noColumn) {
        // napari's last two axes are the row and the column.
        std::size_t column = 0;
        for (int axis = 0;
             (column = columnNamed(titles, {fmt::format("axis{}", axis)})) != noColumn; ++axis) {
            layout.y = std::exchange(layout.x, column);
        }
        layout.keys = {columnNamed(titles, {"index"})};
        return layout.y != noColumn;
    }
    layout.shapeType = noColumn;
    layout.x = columnNamed(titles, {"x", "vertexx"});
    layout.y = columnNamed(titles, {"y", "vertexy"});
    layout.name = columnNamed(titles, {"name", "regionname", "roiname", "region", "label", "roi",
                                       "zone", "polygon", "contour", "class"});
    return layout.x != noColumn && layout.y != noColumn;
}

Cells cellsOfLine(std::string_view line, char delimiter) {
    RowReader reader(line.substr(0, 4096), delimiter);
    return reader.next() ? reader.cells() : Cells();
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

std::optional<TableLayout> layoutByHeader(std::string_view text) {
    return findLayout(text, [](std::string_view line, TableLayout& layout) {
        // Every header that is known has an x, which spares most rows the splitting.
        if (line.substr(0, 4096).find_first_of("xX") == std::string_view::npos) {
            return false;
        }
        // NumPy writes its header as a comment.
        layout.header = cellsOfLine(line.substr(line.starts_with("# ") ? 2 : 0), layout.delimiter);
        if (line.starts_with('#') && layout.header.empty()) {
            layout.header = cellsOfLine(line.substr(1), layout.delimiter);
        }
        takeLine(layout.rows);
        ++layout.firstLine;
        // A title may speak of x and y too, but no numbers stand under it.
        RowReader reader = layout.reader();
        return findColumns(layout) &&
               (!reader.next() || NumberStyle::isNumber(reader.cell(layout.x)) ||
                layout.delimiter != ' ');
    });
}

/// Two numbers to a row, perhaps after a name.
TableLayout layoutWithoutHeader(std::string_view text) {
    std::string_view above;
    const std::optional<TableLayout> found =
        findLayout(text, [&](std::string_view line, TableLayout& layout) {
            const Cells cells = cellsOfLine(line, layout.delimiter);
            const auto numbers = std::count_if(cells.begin(), cells.end(), NumberStyle::isNumber);
            const bool named = cells.size() == 3 && !NumberStyle::isNumber(cells[0]);
            if (numbers < 2) {
                above = layout.delimiter == delimiters.back() ? line : above;
                return false;
            }
            const bool headed = layout.delimiter != ' ' &&
                                cellsOfLine(above, layout.delimiter).size() == cells.size();
            if (headed || (cells.size() != 2 && !named)) {
                throw Error(fmt::format("line {}: it is not clear which columns are the vertices; "
                                        "give them a header that names x and y, in pixels",
                                        layout.firstLine));
            }
            layout.name = named ? 0 : noColumn;
            layout.x = named ? 1 : 0;
            layout.y = layout.x + 1;
            layout.header.resize(cells.size());
            return true;
        });
    if (!found) {
        throw Error("this is not a region file; give a project, a point list, a table of x and y, "
                    "LabelMe, COCO, YOLO, GeoJSON, ImageJ ROIs or a label image");
    }
    return *found;
}

/// Sees every number, and finds the columns that tell regions apart: those that hold each value
/// for at least the three rows of a polygon, as a region's number does and a vertex's does not.
NumberStyle surveyTable(TableLayout& layout) {
    struct Run {
        std::string value;
        std::size_t rows = 0;
        std::size_t changes = 0;
        bool steady = true;
    };
    std::vector<Run> runs(layout.header.size());
    NumberStyle style(layout.delimiter);
    for (RowReader row = layout.reader(); row.next();) {
        style.observe(row.cell(layout.x));
        style.observe(row.cell(layout.y));
        for (std::size_t column = 0; column < std::min(runs.size(), row.cells().size()); ++column) {
            Run& run = runs[column];
            if (run.steady && !row.cell(column).empty() && row.cell(column) != run.value) {
                run = {row.cells()[column], 0, run.changes + 1, run.changes == 0 || run.rows >= 3};
            }
            ++run.rows;
        }
    }
    if (layout.shapeType != noColumn) {
        return style;
    }
    const std::size_t id =
        columnNamed(plainTitles(layout.header), {"regionid", "roiid", "polygonid", "shapeid"});
    for (std::size_t column = 0; column < runs.size(); ++column) {
        const Run& run = runs[column];
        if (column == id || (column != layout.x && column != layout.y && run.steady &&
                             run.rows >= 3 && run.changes > 1)) {
            layout.keys.push_back(column);
        }
    }
    if (layout.name == noColumn && !layout.keys.empty()) {
        layout.name = id == noColumn ? layout.keys[0] : id;
    }
    layout.keys.push_back(layout.name);
    return style;
}

struct TableShape {
    std::size_t line = 0;
    std::string name{};
    std::string type{};
    Ring ring{};
};

void addTableShape(TableShape shape, Draft& draft) {
    Ring ring = std::move(shape.ring);
    if (ring.size() == 1 && draft.doubt.empty()) {
        draft.doubt = fmt::format("line {}: this row is a region of one vertex; if it is a total "
                                  "or its name is mistyped, correct it",
                                  shape.line);
    }
    if (isAnyOf(shape.type, {"line", "path"})) {
        ++draft.withoutArea;
        return;
    }
    if (sameWord(shape.type, "ellipse") && ring.size() == 4) {
        // The corners of the box around it.
        ring =
            draft.accept(ellipseRing({(ring[0].x + ring[2].x) / 2, (ring[0].y + ring[2].y) / 2},
                                     {(ring[1].x - ring[0].x) / 2, (ring[1].y - ring[0].y) / 2},
                                     {(ring[3].x - ring[0].x) / 2, (ring[3].y - ring[0].y) / 2}));
    }
    draft.add(repairUtf8(shape.name), FillRule::OpenCv).parts.push_back(partOf(std::move(ring)));
}

Point vertexOfRow(const RowReader& row, const TableLayout& layout, const NumberStyle& style) {
    if (row.cells().size() > layout.header.size()) {
        throw Error(fmt::format("it has {} cells where {} were expected; quote any cell that holds "
                                "the delimiter",
                                row.cells().size(), layout.header.size()));
    }
    // napari puts whole numbers at the centres of pixels.
    const double shift = layout.shapeType == noColumn ? 0.0 : 0.5;
    const Point vertex{style.parse(row.cell(layout.x)) + shift,
                       style.parse(row.cell(layout.y)) + shift};
    checkVertex(vertex);
    return vertex;
}

} // namespace

bool hasVertexHeader(std::string_view text) {
    return layoutByHeader(text).has_value();
}

Draft readVertexTable(std::string_view text) {
    std::optional<TableLayout> headed = layoutByHeader(text);
    TableLayout layout = headed ? std::move(*headed) : layoutWithoutHeader(text);
    if (text.size() / 4 >= limits::verticesInFile) {
        checkVertexCount(1 + countWordsAfter(layout.rows, '\n'));
    }
    const NumberStyle style = surveyTable(layout);
    Draft draft;
    Cells keys(layout.keys.size());
    TableShape shape;
    for (RowReader row = layout.reader(); row.next();) {
        if (row.cells() == layout.header) {
            continue;
        }
        for (std::size_t index = 0; index < keys.size(); ++index) {
            // An empty cell repeats the one above, as merged cells are saved.
            const std::string_view key = row.cell(layout.keys[index]);
            if (!key.empty() && key != keys[index]) {
                keys[index] = key;
                if (!shape.ring.empty()) {
                    addTableShape(std::exchange(shape, {}), draft);
                }
            }
        }
        if (shape.ring.empty()) {
            shape = {row.line(), layout.name == noColumn ? std::string() : keys.back(),
                     std::string(row.cell(layout.shapeType))};
        }
        draft.charge(1);
        within("line", row.line(), [&] { shape.ring.push_back(vertexOfRow(row, layout, style)); });
    }
    if (shape.ring.empty()) {
        throw Error("the table has a header but no rows; save or export the regions again");
    }
    addTableShape(std::move(shape), draft);
    return draft;
}

} // namespace txs::io::region_io
