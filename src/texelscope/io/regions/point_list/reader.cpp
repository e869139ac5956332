#include <algorithm>
#include <unordered_map>
#include <utility>

#include "io/regions/matching.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/table/table.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

bool isVertex(JsonValue value) {
    if (value.isObject()) {
        return JsonObject(value).has("x");
    }
    const JsonValue first = value.first();
    return !first.isNull() && !first.isArray() && !first.isObject();
}

/// OpenCV's (N, 1, 2) layout, which wraps each vertex in a list of its own.
bool isContour(JsonValue list) {
    if (!isVertex(list.first().first())) {
        return false;
    }
    for (const JsonValue item : list) {
        if (!isVertex(item.first()) || item.size() > 1) {
            return false;
        }
    }
    return true;
}

bool isOneRing(JsonValue list) {
    return isVertex(list.first()) || isContour(list);
}

bool isScalar(JsonValue value) {
    return !value.isArray() && !value.isObject();
}

/// An object as a table's row. An inner object gives a cell for each member, and a list gives one.
template <typename Visit> void visitCells(JsonValue record, Visit&& visit) {
    for (const auto& [key, value] : JsonObject(record).members()) {
        if (value.isObject()) {
            for (const auto& [inner, cell] : JsonObject(value).members()) {
                visit(std::string(key).append(" ").append(inner),
                      isScalar(cell) ? cell.text() : "");
            }
        } else if (value.isArray()) {
            std::string cell;
            for (const JsonValue item : value) {
                cell += (isScalar(item) ? item.text() : "[...]") + ' ';
            }
            visit(key, std::move(cell));
        } else {
            visit(key, value.text());
        }
    }
}

/// Nothing unless it is an object whose members are a vertex, a box or a circle.
std::optional<Columns> recordColumns(JsonValue record) {
    if (!record.isObject() || JsonObject(record).has("points")) {
        return std::nullopt;
    }
    Cells titles;
    visitCells(record,
               [&](const std::string& title, const std::string&) { titles.push_back(title); });
    return columnsOf(titles, {});
}

bool isShapeRecord(JsonValue record) {
    const std::optional<Columns> columns = recordColumns(record);
    return columns && columns->kind != Columns::Kind::Vertex;
}

/// What the objects and keys around a shape say of it.
struct ListPlace {
    std::string name{};
    std::string image{};
    /// Its x and y are the centre of its box.
    bool centred = false;
};

class PointListReader {
public:
    explicit PointListReader(const RegionOptions& options) : options_(options) {}

    ImageDrafts read(JsonValue root) {
        if (root.isObject()) {
            addObject(root, {});
        } else {
            addList(root, {});
        }
        if (drafts_.images.empty()) {
            if (!root.isEmpty() && !sawList_) {
                refuseFormat("this JSON");
            }
            drafts_.of({});
        }
        drafts_.oneServesAll = std::ranges::all_of(drafts_.images, [](const Draft& draft) {
            return draft.regions.empty() || draft.regions[0].identity.imageId.empty();
        });
        return std::move(drafts_);
    }

private:
    /// One shape, or several.
    void addList(JsonValue list, const ListPlace& place) {
        if (isJsonTable(list)) {
            std::vector<JsonValue> records;
            for (const JsonValue record : list) {
                records.push_back(record);
            }
            addRecords(records, place);
        } else if (isVertex(list) || (isOneRing(list) && !isNumberLists(list))) {
            addShape(list, place);
        } else {
            if (!place.image.empty()) {
                drafts_.of(place.image);
            }
            std::size_t number = 0;
            for (const JsonValue item : list) {
                within("polygon", ++number,
                       [&] { item.isObject() ? addObject(item, place) : addShape(item, place); });
            }
        }
    }

    /// Each item is a box or a flat polygon, which must not pass for its first two numbers.
    static bool isNumberLists(JsonValue list) {
        return list.first().isArray() && isVertex(list.first()) && list.first().size() >= 4;
    }

    void addObject(JsonValue value, ListPlace place) {
        const JsonObject object(value);
        const auto textOf = [&](std::initializer_list<std::string_view> keys, std::string& text) {
            for (const std::string_view key : keys) {
                if (object.has(key) && isScalar(object[key])) {
                    text = object[key].text();
                    return;
                }
            }
        };
        if (isShapeRecord(value)) {
            addRecords({value}, place);
            return;
        }
        textOf({"image", "filename", "file_name", "file"}, place.image);
        if (object.has("points")) {
            textOf({"name", "label", "class"}, place.name);
            addShape(object["points"], place);
            return;
        }
        for (const char* key :
             {"predictions", "annotations", "boxes", "objects", "detections", "regions"}) {
            const JsonValue list = object[key];
            if (list.isArray() &&
                (!isOneRing(list) || isNumberLists(list) || isShapeRecord(list.first())) &&
                (!isOneRing(list.first()) || list.first().isObject())) {
                // As Roboflow's models write them.
                place.centred = sameWord(key, "predictions") && list.first().isObject() &&
                                JsonObject(list.first()).has("confidence");
                // Beside other lists that hold something, an empty one proves nothing.
                sawList_ = std::ranges::all_of(object.members(), [](const auto& member) {
                    return !member.second.isArray() || member.second.isEmpty() ||
                           isScalar(member.second.first());
                });
                addList(list, place);
                return;
            }
        }
        addMembers(object, place);
    }

    /// Each key is a region's name, or an image's.
    void addMembers(const JsonObject& object, const ListPlace& outer) {
        for (const auto& [key, value] : object.members()) {
            ListPlace place = outer;
            const bool isImage = isImageName(key);
            (isImage ? place.image : place.name) = key;
            if (value.isObject() && (isImage || isShapeRecord(value))) {
                addObject(value, place);
            } else if (value.isArray() &&
                       (isImage || isNumberLists(value) || isShapeRecord(value.first()))) {
                addList(value, place);
            } else if (value.isArray() && (isOneRing(value) || isOneRing(value.first()) ||
                                           (value.size() >= 4 && isVertex(value)))) {
                addShape(value, place);
            } else {
                refuseFormat("this JSON");
            }
        }
    }

    void addRecords(const std::vector<JsonValue>& records, const ListPlace& place) {
        Table table{.noun = "item", .name = place.name, .image = place.image};
        std::unordered_map<std::string, std::size_t> columns;
        for (const JsonValue record : records) {
            visitCells(record, [&](const std::string& title, const std::string&) {
                // Rows cost as much as the header is long.
                constexpr std::size_t mostColumns = 1000;
                if (columns.size() < mostColumns &&
                    columns.emplace(lowerCase(title), columns.size()).second) {
                    table.header.push_back(title);
                }
            });
        }
        table.rows = [&](const Table::Visit& visit) {
            Row row;
            for (const JsonValue record : records) {
                row = {Cells(columns.size()), row.line + 1};
                visitCells(record, [&](const std::string& title, std::string cell) {
                    if (const auto found = columns.find(lowerCase(title)); found != columns.end()) {
                        row.cells[found->second] = std::move(cell);
                    }
                });
                visit(row);
            }
        };
        RegionOptions options = options_;
        // Create ML's "coordinates" are a centre and a size too.
        if (!options.numbers && (place.centred || columns.contains("coordinates width"))) {
            options.numbers = NumberLayout::CentreAndSize;
        }
        readTable(std::move(table), options, drafts_);
    }

    Ring ringOf(JsonValue list) {
        const bool wrapped = isContour(list);
        Ring ring;
        for (const JsonValue item : list) {
            const JsonValue vertex = wrapped ? item.first() : item;
            if (vertex.isArray() ? vertex.size() > 2 : ring.empty() && isShapeRecord(vertex)) {
                vertex.expected("a vertex such as [10, 20]");
            }
            ring.push_back(pointFrom(vertex));
        }
        return std::move(drafts_.polygon(std::move(ring)).rings[0]);
    }

    void addShape(JsonValue list, const ListPlace& place) {
        if (list.size() == 0) {
            ++drafts_.of(place.image).withoutArea;
            return;
        }
        Part part;
        std::optional<NumberLayout> layout = NumberLayout::Polygon;
        if (isVertex(list) && list.size() >= 4) {
            std::vector<double> numbers;
            for (const JsonValue number : list) {
                numbers.push_back(number.number());
            }
            layout = options_.numbers || numbers.size() < 6 ? options_.numbers : layout;
            if (!options_.numbers && numbers.size() == 6 && !std::exchange(doubted_, true)) {
                options_.notice("six numbers are read as a triangle, though they could be a box "
                                "with a score and a class; if it is right, use --shapes polygon");
            }
            part = drafts_.shape(numbers, layout);
        } else if (isOneRing(list) || !list.first().isArray()) {
            part.rings.push_back(ringOf(list));
        } else {
            for (const JsonValue ring : list) {
                part.rings.push_back(ringOf(ring));
            }
        }
        drafts_.of(place.image).add(place.name, ruleFor(layout)).parts.push_back(std::move(part));
    }

    const RegionOptions& options_;
    ImageDrafts drafts_;
    bool doubted_ = false;
    /// It has a list of shapes, though that may be empty.
    bool sawList_ = false;
};

} // namespace

bool isJsonTable(JsonValue list) {
    const JsonValue first = list.first();
    // Plain vertices need none of a table's care.
    return isShapeRecord(first) || (recordColumns(first) && JsonObject(first).members().size() > 2);
}

const RegionFormat& pointListFormat() {
    static const RegionFormat format{.name = "points",
                                     .title = "a point list such as [[x, y], ...]",
                                     .extensions = {".json"},
                                     .recognises = [](RegionFile&) { return true; },
                                     .open =
                                         [](RegionFile& file) {
                                             return file.sourceOf(
                                                 PointListReader(file.reading).read(file.json()));
                                         }};
    return format;
}

} // namespace txs::io::region_io
