#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <unordered_map>

#include <fmt/core.h>

#include "io/regions/matching.hpp"
#include "io/regions/table/table.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

using Choices = std::initializer_list<std::string_view>;

/// In lower case, and run together without the words that only say it is a place in pixels:
/// "Pos_X (px)" is x, and "bbox_left" is left.
std::string plainTitle(std::string_view title) {
    std::string plain;
    std::string all;
    while (!title.empty()) {
        const std::string word = lowerCase(title.substr(0, title.find_first_of(" _-.()[]/#:")));
        all += word;
        if (!isAnyOf(word, {"px", "pixel", "pixels", "pos", "position", "coord", "coordinate",
                            "coordinates", "point", "bbox", "box", "bb", "bndbox", "bounding",
                            "boundingbox", "rect", "areashape"})) {
            plain += word;
        }
        title.remove_prefix(std::min(word.size() + 1, title.size()));
    }
    return plain.empty() || isDigit(plain[0]) ? all : plain;
}

/// Hands out each column once.
class Titles {
public:
    explicit Titles(const Cells& header) : taken_(header.size()) {
        for (std::size_t column = 0; column < header.size(); ++column) {
            const std::string plain = plainTitle(header[column]);
            taken_[column] = plain.empty();
            places_.try_emplace(plain, column);
            plain_.push_back(plain);
        }
    }

    [[nodiscard]] const std::string& plain(std::size_t column) const { return plain_[column]; }

    [[nodiscard]] std::size_t find(Choices choices) const {
        for (const std::string_view choice : choices) {
            const auto found = places_.find(std::string(choice));
            if (found != places_.end() && !taken_[found->second]) {
                return found->second;
            }
        }
        return noColumn;
    }

    std::size_t take(Choices choices) {
        const std::size_t column = find(choices);
        if (column != noColumn) {
            taken_[column] = true;
        }
        return column;
    }

    std::vector<std::size_t> takeEvery(Choices choices) {
        return takeIf([&](std::string_view title) { return isAnyOf(title, choices); });
    }

    template <typename Test> std::vector<std::size_t> takeIf(Test&& test) {
        std::vector<std::size_t> columns;
        for (std::size_t column = 0; column < plain_.size(); ++column) {
            if (!taken_[column] && test(plain_[column])) {
                taken_[column] = true;
                columns.push_back(column);
            }
        }
        return columns;
    }

    /// One for each list of choices, or none at all.
    std::vector<std::size_t> takeAll(std::initializer_list<Choices> lists) {
        std::vector<std::size_t> columns;
        if (std::all_of(lists.begin(), lists.end(),
                        [&](Choices list) { return find(list) != noColumn; })) {
            for (const Choices list : lists) {
                columns.push_back(take(list));
            }
        }
        return columns;
    }

    /// x1, y1, x2, y2 and so on, counted from 0 or from 1, if there are at least `fewest` pairs.
    std::vector<std::size_t> takePairs(int fewest) {
        const int first = find({"x0"}) == noColumn ? 1 : 0;
        std::vector<std::size_t> columns;
        if (find({fmt::format("x{}", first + fewest - 1)}) == noColumn) {
            return columns;
        }
        for (int number = first;; ++number) {
            const auto pair = takeAll({{fmt::format("x{}", number)}, {fmt::format("y{}", number)}});
            if (pair.empty()) {
                return number - first < fewest ? pair : columns;
            }
            columns.insert(columns.end(), pair.begin(), pair.end());
        }
    }

private:
    Cells plain_;
    std::unordered_map<std::string, std::size_t> places_;
    std::vector<bool> taken_;
};

bool findNapariColumns(Titles& titles, Columns& columns) {
    if (titles.find({"shapetype"}) == noColumn || titles.find({"axis1"}) == noColumn) {
        return false;
    }
    std::vector<std::size_t> axes =
        titles.takeIf([](std::string_view title) { return title.starts_with("axis"); });
    if (axes.size() < 2) {
        return false;
    }
    std::stable_sort(axes.begin(), axes.end(), [&](std::size_t a, std::size_t b) {
        return titles.plain(a) < titles.plain(b);
    });
    // The last two axes are the row and the column.
    columns = {.kind = Columns::Kind::Napari,
               .numbers = {axes.back(), axes[axes.size() - 2]},
               .keys = titles.takeEvery({"index"}),
               .firstPlace = 0,
               .shapeType = titles.take({"shapetype"})};
    if (axes.size() == 3) {
        columns.frame = axes[0];
    } else if (axes.size() == 4) {
        columns.t = axes[0];
        columns.z = axes[1];
    } else {
        columns.planes = {axes.begin(), axes.end() - 2};
    }
    return true;
}

/// In order of trust: beside corners, a width is the image's, and beside a box, x is a centroid's.
bool findShapeColumns(Titles& titles, Columns& columns, const Cells& header,
                      const RegionOptions& options) {
    const auto are = [&](std::vector<std::size_t> numbers, std::optional<NumberLayout> layout,
                         Columns::Kind kind = Columns::Kind::Numbers) {
        columns = {.kind = kind, .numbers = std::move(numbers), .layout = layout};
        return !columns.numbers.empty();
    };
    const Choices left{"xmin",   "minx",   "minimumx", "left", "xtl", "tlx", "topleftx", "xleft",
                       "startx", "xstart", "mincol",   "bx",   "x0",  "x1",  "boxxmin"};
    const Choices top{"ymin",   "miny",   "minimumy", "top", "ytl", "tly", "toplefty", "ytop",
                      "starty", "ystart", "minrow",   "by",  "y0",  "y1",  "boxymin"};
    const Choices right{"xmax",   "maxx", "maximumx", "right",  "xbr", "brx",    "bottomrightx",
                        "xright", "endx", "xend",     "maxcol", "x2",  "boxxmax"};
    const Choices bottom{"ymax",    "maxy", "maximumy", "bottom", "ybr", "bry",    "bottomrighty",
                         "ybottom", "endy", "yend",     "maxrow", "y2",  "boxymax"};
    const Choices middleX{"cx", "xc", "xcenter", "centerx", "xcentre", "centrex"};
    const Choices middleY{"cy", "yc", "ycenter", "centery", "ycentre", "centrey"};
    const Choices width{"w", "width"};
    const Choices height{"h", "height"};
    const auto corners = NumberLayout::Corners;
    const auto sized = NumberLayout::CornerAndSize;
    // scikit-image gives rows before columns. With other punctuation the titles could be anyone's.
    const bool regionprops = std::find(header.begin(), header.end(), "bbox-0") != header.end() &&
                             titles.find({"bbox4"}) == noColumn;
    const auto circle = [&](Choices size, Columns::Kind kind) {
        return are(titles.takeAll({middleX, middleY, size}), {}, kind) ||
               are(titles.takeAll({{"x"}, {"y"}, size}), {}, kind);
    };
    if (are(titles.takePairs(3), NumberLayout::Polygon) || are(titles.takePairs(2), corners) ||
        are(titles.takeAll({left, top, right, bottom}), corners) ||
        are(titles.takeAll({{"x"}, {"y"}, right, bottom}), corners) ||
        (regionprops &&
         are(titles.takeAll({{"bbox1"}, {"bbox0"}, {"bbox3"}, {"bbox2"}}), corners)) ||
        are(titles.takeAll({left, top, width, height}), sized) ||
        are(titles.takeAll({middleX, middleY, width, height}), NumberLayout::CentreAndSize) ||
        are(titles.takeAll({{"x"}, {"y"}, width, height}),
            options.numbers == NumberLayout::CentreAndSize ? *options.numbers : sized) ||
        are(titles.takeAll({{"bbox0"}, {"bbox1"}, {"bbox2"}, {"bbox3"}}), options.numbers) ||
        circle({"radius"}, Columns::Kind::Radius) ||
        // Beside g and b, r is a colour.
        (titles.find({"g"}) == noColumn && circle({"r"}, Columns::Kind::Radius)) ||
        circle({"diameter"}, Columns::Kind::Diameter) ||
        are(titles.takeAll({{"x", "vertexx"}, {"y", "vertexy"}}), {}, Columns::Kind::Vertex)) {
        return true;
    }
    columns.packed =
        are(titles.takeAll({{"bbox", "box", "boundingbox", "rect"}}), options.numbers) ||
        are(titles.takeAll({{"xywh"}}), sized) || are(titles.takeAll({{"xyxy"}}), corners);
    return columns.packed;
}

bool isCounterTitle(std::string_view title) {
    constexpr std::array endings{"id", "index", "idx", "number", "num"};
    return isAnyOf(title, {"no", "nr", "n"}) ||
           std::any_of(endings.begin(), endings.end(), [&](std::string_view ending) {
               return title.ends_with(ending) && !title.ends_with("valid");
           });
}

/// Beside a circle, a polygon or the box around an object that ImageJ measured, an angle is only
/// one of the object's figures.
void findAngleColumn(Titles& titles, Columns& columns, const Cells& header) {
    if (columns.kind != Columns::Kind::Numbers || columns.layout == NumberLayout::Polygon ||
        std::ranges::any_of(header, [](auto& title) {
            return isAnyOf(title, {"BX", "bbox-0"});
        })) {
        titles.takeEvery({"angle", "rotation", "theta"});
        return;
    }
    for (const std::string word : {"", "angle", "rotation", "rotationangle", "theta"}) {
        const std::size_t degrees = titles.take({word + "degrees", word + "deg", word + "°"});
        const std::size_t radians = titles.take({word + "radians", word + "rad"});
        if (degrees != noColumn || radians != noColumn) {
            columns.angle = degrees != noColumn ? degrees : radians;
            columns.angleUnit = degrees != noColumn ? 1 : 180 / std::numbers::pi;
            return;
        }
    }
    columns.angle = titles.take({"angle", "rotation", "rotationangle", "theta"});
    // As in ultralytics' xywhr. Beside g and b, r is a colour.
    if (columns.angle == noColumn && titles.find({"g"}) == noColumn) {
        columns.angle = titles.take({"r"});
    }
}

void findFrameColumns(Titles& titles, Columns& columns, const Cells& header) {
    const auto has = [&](std::string_view title) {
        return std::ranges::any_of(header, [&](auto& cell) { return sameWord(cell, title); });
    };
    // ImageJ's results count from 1, and so does MOT.
    if (has("BX")) {
        columns.z = titles.take({"slice"});
        columns.t = titles.take({"frame"});
    }
    columns.firstFrame = has("bb_left") ? 1 : 0;
    columns.frame = titles.take({"frame", "frameid", "frameindex", "frameidx", "framenumber",
                                 "framenum", "frameno", "framenr"});
    columns.planes = titles.takeEvery({"slice", "plane"});
    for (const std::size_t column : {columns.frame, columns.z, columns.t}) {
        if (column != noColumn) {
            columns.keys.push_back(column);
        }
    }
    columns.keys.insert(columns.keys.end(), columns.planes.begin(), columns.planes.end());
}

} // namespace

std::optional<Columns> columnsOf(const Cells& header, const RegionOptions& options) {
    Titles titles(header);
    Columns columns;
    if (findNapariColumns(titles, columns)) {
        return columns;
    }
    if (!findShapeColumns(titles, columns, header, options)) {
        return std::nullopt;
    }
    // Open Images
    columns.fractions = titles.find({"imageid"}) != noColumn &&
                        titles.find({"labelname"}) != noColumn &&
                        titles.find({"source", "isgroupof", "maskpath"}) != noColumn;
    columns.image =
        titles.take({"filename", "imagename", "imagepath", "filepath", "imagefile", "image", "file",
                     "imgname", "imgpath", "img", "path", "picture", "photo", "imageid", "imgid"});
    columns.imageIds = columns.image != noColumn && titles.plain(columns.image).ends_with("id");
    columns.id = titles.find({"trackid", "trackerid", "objectid", "instanceid", "id", "track"});
    columns.classId = titles.find({"classid", "categoryid", "cls"});
    // Its confidence is 1 throughout.
    columns.score = columns.fractions ? noColumn : titles.take({"score", "confidence", "conf"});
    columns.crowd = titles.take({"iscrowd", "isgroupof"});
    columns.imageWidth = titles.take({"imagewidth", "imgwidth", "imagew", "imgw"});
    columns.imageHeight = titles.take({"imageheight", "imgheight", "imageh", "imgh"});
    // As in TensorFlow's filename,width,height,class,xmin. Elsewhere they may be the box's.
    if (columns.image != noColumn && titles.find({"width"}) == columns.image + 1 &&
        titles.find({"height"}) == columns.image + 2) {
        columns.imageWidth = titles.take({"width"});
        columns.imageHeight = titles.take({"height"});
    }
    const Choices names{"name",     "regionname", "roiname",  "region",    "label",     "roi",
                        "zone",     "polygon",    "contour",  "classname", "class",     "labelname",
                        "category", "object",     "cell",     "nucleus",   "instance",  "shape",
                        "group",    "track",      "regionid", "roiid",     "polygonid", "shapeid",
                        "classid",  "categoryid", "cls"};
    columns.name = titles.find(names);
    columns.keys = titles.takeEvery(names);
    columns.vertexNumber =
        titles.take({"vertex", "vertexindex", "vertexid", "vertexnumber", "point"});
    findFrameColumns(titles, columns, header);
    columns.counters = titles.takeIf(isCounterTitle);
    findAngleColumn(titles, columns, header);
    columns.figure = titles.take({"area", "width", "height", "w", "h"});
    titles.takeEvery({"visible", "visibility", "occluded"});
    columns.unknown = titles.takeIf([](std::string_view) { return true; });
    return columns;
}

void ColumnTotals::add(std::span<const double> numbers) {
    sums_.resize(numbers.size());
    std::transform(sums_.begin(), sums_.end(), numbers.begin(), sums_.begin(), std::plus());
    ++rows_;
}

bool ColumnTotals::areMatchedBy(std::span<const double> numbers) const {
    // A total is saved as it is shown, which may be rounded.
    return rows_ > 1 &&
           std::equal(sums_.begin(), sums_.end(), numbers.begin(), numbers.end(),
                      [](double sum, double number) { return std::abs(sum - number) <= 0.5; });
}

Cells titlesFor(const Cells& row, const RegionOptions& options) {
    Cells titles(row.size());
    std::vector<std::size_t> numbers;
    std::size_t names = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
        if (NumberStyle::isNumber(row[column])) {
            numbers.push_back(column);
        } else {
            titles[column] = isImageName(row[column]) ? "image" : "name";
            names += titles[column] == "name" ? 1U : 0U;
        }
    }
    const bool together = !numbers.empty() && numbers.back() - numbers[0] + 1 == numbers.size();
    const bool polygon = options.numbers.value_or(NumberLayout::Polygon) == NumberLayout::Polygon &&
                         numbers.size() >= 6 && numbers.size() % 2 == 0;
    if (!together || names > 1 || (numbers.size() != 2 && numbers.size() != 4 && !polygon)) {
        throw Error("it is not clear which columns are the vertices; give them a header that names "
                    "x and y in pixels, or name each column with --region-columns");
    }
    for (std::size_t at = 0; at < numbers.size(); ++at) {
        const char axis = at % 2 == 0 ? 'x' : 'y';
        titles[numbers[at]] = polygon               ? fmt::format("{}{}", axis, at / 2)
                              : numbers.size() == 4 ? fmt::format("bbox{}", at)
                                                    : std::string(1, axis);
    }
    return titles;
}

} // namespace txs::io::region_io
