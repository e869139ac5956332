#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "core/parse_number.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/table.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

/// How a column's values run from row to row. An empty cell repeats the one above.
struct ColumnRuns {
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

/// The vertices of one run of rows.
struct VertexRun {
    std::size_t line = 0;
    std::string image{};
    std::string name{};
    std::string type{};
    std::string firstNumber{};
    /// Blank rows part them.
    std::vector<Ring> blocks{};
    std::size_t secondBlockLine = 0;
};

class TableReader {
public:
    TableReader(Table table, const RegionOptions& options, ImageDrafts& drafts)
        : table_(std::move(table)), options_(options),
          columns_(columnsOf(table_.header, options).value_or(Columns{})),
          isVertices_(columns_.kind == Columns::Kind::Vertex ||
                      columns_.kind == Columns::Kind::Napari),
          drafts_(drafts), image_(table_.image), name_(table_.name) {}

    void read() {
        survey();
        keys_.resize(columns_.keys.size());
        table_.rows([&](const Row& row) {
            if (isComment(row)) {
                afterComment_ = true;
                return;
            }
            within(table_.noun, row.line, [&] { readRow(row); });
        });
        endRun();
        if (drafts_.images.empty()) {
            throw Error("the table has a header but no rows; save or export the regions again");
        }
        drafts_.oneServesAll = true;
    }

private:
    /// Gives one notice of each kind, as told by its advice.
    void doubt(std::size_t line, std::string_view cause, std::string_view advice) {
        if (doubts_.emplace(advice).second) {
            options_.notice(line == 0
                                ? fmt::format("{}; {}", cause, advice)
                                : fmt::format("{} {}: {}; {}", table_.noun, line, cause, advice));
        }
    }

    [[nodiscard]] std::string titleOf(std::size_t column) const {
        return excerpt(table_.header[column]);
    }

    /// A name may start with #, and so does a spreadsheet's #DIV/0!.
    [[nodiscard]] bool isComment(const Row& row) const {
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
               !NumberStyle::isNumber(row.cell(last)) ||
               firstCells_.contains(trimmed(first.substr(1)));
    }

    /// Sees every number, and how the other columns change.
    void survey() {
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
            for (std::size_t column = 0; column < std::min(runs.size(), row.cells.size());
                 ++column) {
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
        noteOtherNames(runs);
    }

    void settleColumns(const std::vector<ColumnRuns>& runs) {
        for (std::size_t column = 0; column < runs.size() && columns_.image == noColumn; ++column) {
            if (runs[column].values > 0 && runs[column].imageNames &&
                table_.header[column] != "-") {
                columns_.image = column;
            }
        }
        std::erase(columns_.keys, columns_.image);
        for (const std::size_t column : columns_.counters) {
            if (isVertices_ && runs[column].repeats && runs[column].values > 1) {
                columns_.keys.push_back(column);
            }
        }
        if (columns_.kind != Columns::Kind::Napari &&
            (columns_.name == noColumn || columns_.name == columns_.image)) {
            columns_.name = columns_.keys.empty() ? noColumn : columns_.keys[0];
        }
        for (const std::size_t column : columns_.planes) {
            if (runs[column].values > 1) {
                doubt(
                    0,
                    fmt::format("its shapes lie on several planes, by column {}", titleOf(column)),
                    "each one is applied to every frame");
            }
        }
        for (const std::size_t column : columns_.unknown) {
            const ColumnRuns& run = runs[column];
            if (isVertices_ && column != columns_.image && run.steady && run.values > 1 &&
                run.rows >= 3) {
                unusedKeys_.push_back({column, {}});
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
    void noteOtherNames(const std::vector<ColumnRuns>& runs) {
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
                    drafts_.of({}).otherNames.try_emplace(std::string(cell), titleOf(column));
                }
            }
        });
    }

    /// A box's own width and height may stand under the same titles.
    void noteImageSize(const Row& row, const std::optional<Shape>& box) {
        const double width = parseNumber(row.cell(columns_.imageWidth)).value_or(0);
        const double height = parseNumber(row.cell(columns_.imageHeight)).value_or(0);
        const bool own =
            box && std::abs(box->width() - width) <= 1 && std::abs(box->height() - height) <= 1;
        if (!own && width >= 2 && height >= 2 && width < 1e9 && height < 1e9) {
            drafts_.of(image_).imageSize = Size{static_cast<int>(width), static_cast<int>(height)};
        }
    }

    /// Beside x and y, a width and a height that never change may be the image's.
    void doubtImageSize(const std::vector<ColumnRuns>& runs) {
        const std::vector<std::size_t>& at = columns_.numbers;
        if (columns_.layout != NumberLayout::CornerAndSize || columns_.packed ||
            runs[at[2]].values != 1 || runs[at[3]].values != 1 || runs[at[2]].rows < 3) {
            return;
        }
        bool inside = true;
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

    void readRow(const Row& row) {
        if (row.cells.size() > table_.header.size() && !table_.ragged) {
            throw Error(fmt::format("it has {} cells where {} were expected; quote any cell that "
                                    "holds the delimiter",
                                    row.cells.size(), table_.header.size()));
        }
        if (row.cell(0).starts_with("# ")) {
            doubt(row.line, fmt::format("{} is read as a name", excerpt(row.cell(0))),
                  "if the row is a comment, remove it");
        }
        // An empty cell repeats the one above, as merged cells are saved.
        const auto changes = [&](std::string& held, std::size_t column) {
            const std::string_view cell = row.cell(column);
            return !cell.empty() && cell != held && !(held = cell).empty();
        };
        bool isNew = changes(image_, columns_.image);
        for (std::size_t index = 0; index < keys_.size(); ++index) {
            isNew = changes(keys_[index], columns_.keys[index]) || isNew;
        }
        changes(name_, columns_.name);
        if (!isVertices_) {
            addShape(row);
            return;
        }
        const std::string_view number = row.cell(columns_.vertexNumber);
        if (isNew || (!number.empty() && number == run_.firstNumber)) {
            endRun();
        }
        for (auto& [column, held] : unusedKeys_) {
            if (changes(held, column) && !run_.blocks.empty()) {
                doubt(row.line, fmt::format("column {} changes within a region", titleOf(column)),
                      "if it tells regions apart, call it region_id, or use --region-columns");
            }
        }
        // pandas writes its index with no title, and it starts again where tables were joined.
        if (table_.header[0].empty() && row.cell(0) == "0" && std::exchange(counting_, false) &&
            !run_.blocks.empty()) {
            doubt(row.line, "the first column starts again within a region",
                  "if a new region starts there, call that column vertex");
        }
        counting_ = counting_ || row.cell(0) == "1";
        noteImageSize(row, {});
        addVertex(row);
    }

    void addVertex(const Row& row) {
        const bool afterGap = std::exchange(afterComment_, false) || row.afterGap;
        if (run_.blocks.empty()) {
            run_ = {row.line,
                    image_,
                    name_,
                    std::string(row.cell(columns_.shapeType)),
                    std::string(row.cell(columns_.vertexNumber)),
                    {{}}};
        } else if (afterGap) {
            run_.blocks.emplace_back();
            run_.secondBlockLine = run_.blocks.size() == 2 ? row.line : run_.secondBlockLine;
        }
        // napari puts whole numbers at the centres of pixels.
        const double shift = columns_.kind == Columns::Kind::Napari ? 0.5 : 0.0;
        const Point vertex{table_.style.parse(row.cell(columns_.numbers[0])) + shift,
                           table_.style.parse(row.cell(columns_.numbers[1])) + shift};
        checkVertex(vertex);
        drafts_.charge(1);
        run_.blocks.back().push_back(vertex);
    }

    void endRun() {
        VertexRun run = std::exchange(run_, {});
        const auto polygons = std::count_if(run.blocks.begin(), run.blocks.end(),
                                            [](const Ring& block) { return block.size() >= 3; });
        const bool apart = polygons > 1 && polygons == std::ssize(run.blocks) && keys_.empty();
        if (polygons > 1) {
            doubt(run.secondBlockLine,
                  apart ? "a new region starts after the blank row above"
                        : "the region goes on after the blank row above",
                  "to settle it, remove the row or give each region its own region_id");
        }
        if (!apart && run.blocks.size() > 1) {
            for (std::size_t index = 1; index < run.blocks.size(); ++index) {
                run.blocks[0].insert(run.blocks[0].end(), run.blocks[index].begin(),
                                     run.blocks[index].end());
            }
            run.blocks.resize(1);
        }
        for (Ring& ring : run.blocks) {
            addRing(run, std::move(ring));
        }
    }

    void addRing(const VertexRun& run, Ring ring) {
        Draft& draft = drafts_.of(run.image);
        if (isAnyOf(run.type, {"line", "path"})) {
            // A line's whole coordinates are the centres of pixels, as napari's are.
            for (Point& vertex : ring) {
                vertex = {vertex.x - 0.5, vertex.y - 0.5};
            }
            draft.addMark(repairUtf8(run.name), Mark::Kind::Line, std::move(ring));
            return;
        }
        if (ring.size() < 3) {
            doubt(run.line,
                  fmt::format("this is a region of {}",
                              ring.size() == 1 ? "one vertex" : "two vertices"),
                  "if it is a total or its name is mistyped, correct it");
        }
        const bool ellipse = sameWord(run.type, "ellipse") && ring.size() == 4;
        // An ellipse is given by the corners of the box around it.
        draft
            .add(repairUtf8(run.name),
                 columns_.kind == Columns::Kind::Napari ? FillRule::Center : FillRule::OpenCv)
            .parts.push_back(
                ellipse
                    ? drafts_.ellipse({(ring[0].x + ring[2].x) / 2, (ring[0].y + ring[2].y) / 2},
                                      {(ring[1].x - ring[0].x) / 2, (ring[1].y - ring[0].y) / 2},
                                      {(ring[3].x - ring[0].x) / 2, (ring[3].y - ring[0].y) / 2},
                                      FillRule::Center)
                    : partOf(std::move(ring)));
    }

    /// Without the empty cells that end a short polygon. None if the row only lists its image.
    [[nodiscard]] std::vector<double> numbersOf(const Row& row) const {
        if (columns_.packed) {
            return numbersIn(row.cell(columns_.numbers[0]));
        }
        std::vector<std::string_view> cells;
        for (const std::size_t column : columns_.numbers) {
            cells.push_back(row.cell(column));
        }
        if (table_.ragged && row.cells.size() > table_.header.size()) {
            cells.insert(cells.end(), row.cells.begin() + std::ssize(table_.header),
                         row.cells.end());
        }
        std::size_t filled = cells.size();
        while (filled > 0 && cells[filled - 1].empty()) {
            --filled;
        }
        if (columns_.layout == NumberLayout::Polygon || filled == 0) {
            cells.resize(filled);
        }
        std::vector<double> numbers;
        numbers.reserve(cells.size());
        for (const std::string_view cell : cells) {
            numbers.push_back(table_.style.parse(cell));
        }
        return numbers;
    }

    void addShape(const Row& row) {
        const std::vector<double> numbers = numbersOf(row);
        if (totals_.areMatchedBy(numbers) &&
            isAnyOf(row.cell(0), {"", "total", "totals", "total:", "sum", "grand total"})) {
            doubt(row.line, "this row is the total of those above, and is passed over",
                  "if it is a region, rename it");
            return;
        }
        totals_.add(numbers);
        Draft& draft = drafts_.of(image_);
        if (numbers.empty() && !image_.empty()) {
            return;
        }
        if (NumberStyle::isNumber(row.cell(columns_.angle)) &&
            row.cell(columns_.angle).find_first_of("123456789") != std::string_view::npos) {
            doubt(row.line, fmt::format("column {} is not applied", titleOf(columns_.angle)),
                  "give a turned box as its corners, x1,y1 to x4,y4");
        }
        Part part;
        if (columns_.kind == Columns::Kind::Numbers || numbers.empty()) {
            part = drafts_.shape(numbers, columns_.layout);
        } else {
            const double radius = numbers[2] / (columns_.kind == Columns::Kind::Radius ? 1 : 2);
            part = drafts_.ellipse({numbers[0], numbers[1]}, {radius, radius}, 0, FillRule::Center);
        }
        noteImageSize(row, part.shape);
        draft
            .add(repairUtf8(columns_.name == noColumn ? name_ : row.cell(columns_.name)),
                 ruleFor(columns_.layout))
            .parts.push_back(std::move(part));
    }

    Table table_;
    const RegionOptions& options_;
    Columns columns_;
    bool isVertices_;
    ImageDrafts& drafts_;
    std::set<std::string, std::less<>> doubts_;
    /// Filled only where some row starts with #, which is a comment if the rest is among these.
    std::set<std::string, std::less<>> firstCells_;
    /// Columns that behave as a region's number would, with their latest values.
    std::vector<std::pair<std::size_t, std::string>> unusedKeys_;
    Cells keys_;
    std::string image_;
    std::string name_;
    bool afterComment_ = false;
    bool counting_ = false;
    VertexRun run_;
    ColumnTotals totals_;
};

} // namespace

void readTable(Table table, const RegionOptions& options, ImageDrafts& drafts) {
    TableReader(std::move(table), options, drafts).read();
}

} // namespace txs::io::region_io
