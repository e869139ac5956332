#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/parse_number.hpp"
#include "io/regions/table/survey.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

/// What a row says of its shape, beside its name.
struct RowFacts {
    Identity identity{};
    FrameScope frames{};
    StackPosition position{};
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
    RowFacts facts{};
};

/// pandas and NumPy write the 7 of a column of floats as 7.0.
std::string idInCell(std::string_view cell) {
    const std::size_t point = cell.find_first_not_of("0123456789");
    const bool whole = point > 0 && point != std::string_view::npos && cell.substr(point) == ".0";
    return std::string(whole ? cell.substr(0, point) : cell);
}

class TableReader {
public:
    TableReader(TableSurvey& survey, ImageDrafts& drafts)
        : survey_(survey), table_(survey.table()), columns_(survey.columns()), drafts_(drafts),
          image_(table_.image), name_(table_.name) {
        for (const std::size_t column : survey.unusedKeys()) {
            unusedKeys_.emplace_back(column, std::string());
        }
    }

    void read() {
        keys_.resize(columns_.keys.size());
        const std::size_t firstImage = table_.image.empty() ? 0 : drafts_.images.size();
        table_.rows([&](const Row& row) {
            if (survey_.isComment(row)) {
                afterComment_ = true;
                return;
            }
            within(table_.noun, row.line, [&] { readRow(row); });
        });
        endRun();
        if (drafts_.images.empty()) {
            throw Error("the table has a header but no rows; save or export the regions again");
        }
        drafts_.oneServesAll = !columns_.imageIds;
        // A JSON file may hold a table for each of its images.
        for (Draft& draft : std::span(drafts_.images).subspan(firstImage)) {
            draft.normalized = draft.normalized || columns_.fractions;
            if (columns_.firstFrame > 0 && !sawFrameZero_) {
                for (Region& region : draft.regions) {
                    region.frames.edit().namedFromOne = true;
                    region.frames.edit().only =
                        frameNumber(static_cast<double>(region.frames->only.value_or(0)) - 1);
                }
            }
            if (severalPlaces_) {
                draft.doubtPositions("the table", "region");
            }
        }
    }

private:
    RowFacts factsOf(const Row& row) {
        const auto number = [&](std::size_t column) { return parseNumber(row.cell(column)); };
        const auto place = [&](std::size_t column) {
            const std::optional<std::size_t> at = frameNumber(number(column));
            return at ? static_cast<int>(*at) + 1 - columns_.firstPlace : 0;
        };
        RowFacts facts{.identity = {.id = idInCell(row.cell(columns_.id)),
                                    .classId = idInCell(row.cell(columns_.classId)),
                                    .imageId = columns_.imageIds ? image_ : "",
                                    .score = smallNumberIn(row.cell(columns_.score)),
                                    .crowd = isAnyOf(row.cell(columns_.crowd), {"1", "true"})},
                       .position = {.z = place(columns_.z), .t = place(columns_.t)}};
        severalPlaces_ = severalPlaces_ || facts.position.z > 1 || facts.position.t > 1;
        if (!frame_.empty()) {
            facts.frames.only = frameNumber(table_.style.parse(frame_));
            if (!facts.frames.only) {
                throw Error(fmt::format("{} is not a frame's number; give a whole one, from 0",
                                        excerpt(frame_)));
            }
            sawFrameZero_ = sawFrameZero_ || facts.frames.only == 0U;
        }
        return facts;
    }

    void add(Draft& draft, std::string_view name, FillRule rule, Part part, RowFacts facts) const {
        const bool byId = columns_.name == columns_.id || columns_.name == columns_.classId;
        Region& region = draft.add(byId ? idInCell(name) : std::string(name), rule);
        region.parts.push_back(std::move(part));
        region.identity = std::move(facts.identity);
        region.frames = std::move(facts.frames);
        region.position = facts.position;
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

    /// Gives a notice if it is.
    bool isTotal(const Row& row) {
        if (!isAnyOf(row.cell(0), {"", "total", "totals", "total:", "sum", "grand total"}) ||
            !totals_.areMatchedBy(numbersOf(row))) {
            return false;
        }
        survey_.doubt(row.line, "this row is the total of those above, and is passed over",
                      "if it is a region, rename it");
        return true;
    }

    void readRow(const Row& row) {
        if (row.cells.size() > table_.header.size() && !table_.ragged) {
            throw Error(fmt::format("it has {} cells where {} were expected; quote any cell that "
                                    "holds the delimiter",
                                    row.cells.size(), table_.header.size()));
        }
        if (row.cell(0).starts_with("# ")) {
            survey_.doubt(row.line, fmt::format("{} is read as a name", excerpt(row.cell(0))),
                          "if the row is a comment, remove it");
        }
        if (!row.cell(0).empty() && isTotal(row)) {
            return;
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
        changes(frame_, columns_.frame);
        if (!columns_.holdVertices()) {
            addShape(row);
            return;
        }
        const std::string_view number = row.cell(columns_.vertexNumber);
        if (isNew || (!number.empty() && number == run_.firstNumber)) {
            endRun();
        }
        for (auto& [column, held] : unusedKeys_) {
            if (changes(held, column) && !run_.blocks.empty()) {
                survey_.doubt(
                    row.line,
                    fmt::format("column {} changes within a region", survey_.titleOf(column)),
                    "if it tells regions apart, call it region_id, or use --region-columns");
            }
        }
        // pandas writes its index with no title, and it starts again where tables were joined.
        if (table_.header[0].empty() && row.cell(0) == "0" && std::exchange(counting_, false) &&
            !run_.blocks.empty()) {
            survey_.doubt(row.line, "the first column starts again within a region",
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
                    {{}},
                    0,
                    factsOf(row)};
        } else if (afterGap) {
            run_.blocks.emplace_back();
            run_.secondBlockLine = run_.blocks.size() == 2 ? row.line : run_.secondBlockLine;
        }
        // napari puts whole numbers at the centres of pixels.
        const double shift = columns_.kind == Columns::Kind::Napari ? 0.5 : 0.0;
        const Point vertex{table_.style.parse(row.cell(columns_.numbers[0])) + shift,
                           table_.style.parse(row.cell(columns_.numbers[1])) + shift};
        checkVertex(vertex);
        totals_.add(std::array{vertex.x, vertex.y});
        drafts_.charge(1);
        run_.blocks.back().push_back(vertex);
    }

    void endRun() {
        VertexRun run = std::exchange(run_, {});
        const auto polygons = std::count_if(run.blocks.begin(), run.blocks.end(),
                                            [](const Ring& block) { return block.size() >= 3; });
        const bool apart = polygons > 1 && polygons == std::ssize(run.blocks) && keys_.empty();
        if (polygons > 1) {
            survey_.doubt(run.secondBlockLine,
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
            draft.addMark(run.name, Mark::Kind::Line, std::move(ring));
            draft.marks.back().frames = run.facts.frames;
            draft.marks.back().position = run.facts.position;
            return;
        }
        if (ring.size() < 3) {
            survey_.doubt(run.line,
                          fmt::format("this is a region of {}",
                                      ring.size() == 1 ? "one vertex" : "two vertices"),
                          "if it is a total or its name is mistyped, correct it");
        }
        const bool ellipse = sameWord(run.type, "ellipse") && ring.size() == 4;
        // An ellipse is given by the corners of the box around it.
        add(draft, run.name,
            columns_.kind == Columns::Kind::Napari ? FillRule::Center : FillRule::OpenCv,
            ellipse ? drafts_.ellipse({(ring[0].x + ring[2].x) / 2, (ring[0].y + ring[2].y) / 2},
                                      {(ring[1].x - ring[0].x) / 2, (ring[1].y - ring[0].y) / 2},
                                      {(ring[3].x - ring[0].x) / 2, (ring[3].y - ring[0].y) / 2},
                                      FillRule::Center)
                    : partOf(std::move(ring)),
            run.facts);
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

    /// Clockwise, as in OpenCV, CVAT and ultralytics.
    [[nodiscard]] double degreesOf(const Row& row) const {
        const std::string_view cell = row.cell(columns_.angle);
        if (std::ranges::none_of(cell, isDigit)) {
            return 0;
        }
        const std::optional<double> plain = smallNumberIn(cell);
        const double angle = plain ? *plain : table_.style.parse(cell);
        if (angle == 0) {
            return 0;
        }
        const std::string title = survey_.titleOf(columns_.angle);
        if (columns_.layout != NumberLayout::CentreAndSize) {
            throw Error(
                fmt::format("column {} may turn the box, but about which point is not "
                            "clear; give it by its centre, as cx,cy,w,h, or remove that column",
                            title));
        }
        if (!columns_.angleUnit) {
            throw Error(fmt::format("column {} could be in degrees or in radians; call it degrees "
                                    "or radians, or remove it",
                                    title));
        }
        return angle * *columns_.angleUnit;
    }

    void addShape(const Row& row) {
        // Among vertices, a row with no name is one more.
        if (row.cell(0).empty() && isTotal(row)) {
            return;
        }
        const std::vector<double> numbers = numbersOf(row);
        totals_.add(numbers);
        Draft& draft = drafts_.of(image_);
        if (numbers.empty() && !image_.empty()) {
            return;
        }
        Part part;
        if (columns_.kind == Columns::Kind::Numbers || numbers.empty()) {
            part = drafts_.shape(numbers, columns_.layout);
        } else {
            const double radius = numbers[2] / (columns_.kind == Columns::Kind::Radius ? 1 : 2);
            part = drafts_.ellipse({numbers[0], numbers[1]}, {radius, radius}, 0, FillRule::Center);
        }
        noteImageSize(row, part.shape);
        if (const double degrees = degreesOf(row); degrees != 0) {
            part = turnedPart(*part.shape, degrees, FillRule::Center);
        }
        add(draft, columns_.name == noColumn ? name_ : row.cell(columns_.name),
            ruleFor(columns_.layout), std::move(part), factsOf(row));
    }

    TableSurvey& survey_;
    const Table& table_;
    const Columns& columns_;
    ImageDrafts& drafts_;
    /// With their latest values.
    std::vector<std::pair<std::size_t, std::string>> unusedKeys_;
    Cells keys_;
    std::string image_;
    std::string name_;
    std::string frame_;
    bool sawFrameZero_ = false;
    bool severalPlaces_ = false;
    bool afterComment_ = false;
    bool counting_ = false;
    VertexRun run_;
    ColumnTotals totals_;
};

} // namespace

void readTable(Table table, const RegionOptions& options, ImageDrafts& drafts) {
    TableSurvey survey(std::move(table), options, drafts);
    TableReader(survey, drafts).read();
}

} // namespace txs::io::region_io
