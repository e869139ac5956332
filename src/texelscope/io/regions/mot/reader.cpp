// MOTChallenge's rows: frame, id, left, top, width, height, and then a confidence and -1, -1, -1
// or, in ground truth, a flag, a class and a visibility.

#include <algorithm>
#include <cmath>

#include "core/parse_number.hpp"
#include "io/regions/delimited.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/table/table.hpp"

namespace txs::io::region_io {
namespace {

using MotRow = std::vector<double>;

MotRow motNumbers(const Row& row) {
    MotRow numbers;
    for (const std::string& cell : row.cells) {
        // Programs write these files, with no separator between thousands.
        NumberStyle style(';');
        style.observe(cell.find(',') == std::string::npos ? "0.5" : "0,5");
        numbers.push_back(style.parse(cell));
    }
    return numbers;
}

/// A row of 8 or 10 numbers could be a polygon too, but a polygon's last ones are not so small.
bool isMotRow(const MotRow& row) {
    if (row.size() < 7 || row.size() > 10 || !frameNumber(row[0]) || !frameNumber(row[1] + 1)) {
        return false;
    }
    const bool share = std::abs(row[6]) <= 1;
    return row.back() == -1 || (row.size() == 7 && (share || row[1] == -1)) ||
           (row.size() >= 9 && share && std::abs(row.back()) <= 2);
}

/// Visits each row below any titles.
template <typename Visit> void forEachMotRow(std::string_view text, char delimiter, Visit&& visit) {
    bool started = false;
    for (RowReader reader(text, delimiter); reader.next();) {
        const Row& row = reader.row();
        started = started || std::ranges::count_if(row.cells, NumberStyle::isNumber) > 3;
        if (started && !row.cell(0).starts_with('#')) {
            within("line", row.line, [&] { visit(row); });
        }
    }
}

/// NUL unless the first rows are MOT's.
char motDelimiter(std::string_view top) {
    constexpr std::size_t enough = 16 << 10;
    top = top.size() > enough ? top.substr(0, top.find_last_of("\r\n", enough)) : top;
    for (const char delimiter : {',', ';', ' '}) {
        std::size_t rows = 0;
        std::size_t fitting = 0;
        forEachMotRow(top, delimiter, [&](const Row& row) {
            // A row with other cells says nothing of the format, and is named when the file is
            // read.
            if (std::ranges::all_of(row.cells, NumberStyle::isNumber)) {
                fitting += isMotRow(motNumbers(row)) ? 1U : 0U;
                ++rows;
            }
        });
        // A few bad rows are then named, and do not make it another format.
        if (fitting > 0 && 10 * fitting >= 9 * rows) {
            return delimiter;
        }
    }
    return '\0';
}

std::unique_ptr<RegionSource> openMot(RegionFile& file) {
    Draft draft;
    ImageDrafts shapes;
    forEachMotRow(file.content.all(), motDelimiter(file.top()), [&](const Row& cells) {
        const MotRow row = motNumbers(cells);
        if (row.size() < 7 || !frameNumber(row[0]) || !frameNumber(row[1] + 1)) {
            throw Error("it is not a MOT row of frame, id, left, top, width, height and "
                        "confidence; correct it");
        }
        const std::string id = row[1] < 0 ? "" : std::to_string(static_cast<std::int64_t>(row[1]));
        Region& region = draft.add(id, FillRule::Center);
        region.parts.push_back(shapes.shape({&row[2], 4}, NumberLayout::CornerAndSize));
        region.frames.edit().only = frameNumber(row[0]);
        region.identity.id = id;
        const bool truth = row.size() == 9 && (row[6] == 0 || row[6] == 1) && row[8] >= 0;
        region.identity.crowd = truth && row[6] == 0;
        if (!truth && row[6] != -1) {
            region.identity.score = row[6];
        }
        if (row.size() > 7 && frameNumber(row[7]) && std::abs(row.back()) <= 2) {
            region.identity.classId = std::to_string(static_cast<std::int64_t>(row[7]));
        }
    });
    // Older ground truth has a 1 there.
    if (std::ranges::all_of(draft.regions,
                            [](auto& region) { return region.identity.score == 1; })) {
        std::ranges::for_each(draft.regions, [](Region& region) { region.identity.score.reset(); });
    }
    // The format counts from 1, and some trackers do not.
    if (std::ranges::none_of(draft.regions,
                             [](auto& region) { return region.frames->only == 0U; })) {
        for (Region& region : draft.regions) {
            --*region.frames.edit().only;
            region.frames.edit().namedFromOne = true;
        }
    }
    return file.sourceOf(std::move(draft));
}

} // namespace

const RegionFormat& motFormat() {
    static const RegionFormat format{.name = "mot",
                                     .title = "MOT",
                                     .extensions = {".txt"},
                                     .rule = FillRule::Center,
                                     .syntax = RegionFormat::Syntax::Text,
                                     .recognises =
                                         [](RegionFile& file) {
                                             return !file.options.numbers &&
                                                    file.options.columns.empty() &&
                                                    !hasTableHeader(file.top()) &&
                                                    motDelimiter(file.top()) != '\0';
                                         },
                                     .open = openMot};
    return format;
}

} // namespace txs::io::region_io
