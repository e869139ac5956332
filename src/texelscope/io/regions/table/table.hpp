#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/regions/delimited.hpp"
#include "io/regions/image_drafts.hpp"

/// Tables of vertices, boxes, circles or polygons, whether they are saved as text or as JSON.
namespace txs::io::region_io {

inline constexpr std::size_t noColumn = std::numeric_limits<std::size_t>::max();

/// What the columns hold.
struct Columns {
    /// What a row is.
    enum class Kind : std::uint8_t { Vertex, Napari, Numbers, Radius, Diameter };

    Kind kind = Kind::Vertex;
    /// Those of the shape's numbers, in order.
    std::vector<std::size_t> numbers{};
    /// For Kind::Numbers. Nothing if the titles do not say.
    std::optional<NumberLayout> layout{};
    /// One cell holds all of the numbers, as "[10, 10, 20, 20]" does.
    bool packed = false;
    std::size_t name = noColumn;
    std::size_t image = noColumn;
    /// A change in any of these starts a new region.
    std::vector<std::size_t> keys{};
    /// Likewise where they keep a value from row to row. Otherwise they number the vertices.
    std::vector<std::size_t> counters{};
    /// A new region starts where this comes back to its first value.
    std::size_t vertexNumber = noColumn;
    /// The frame that a shape applies to, and what the first frame is called there.
    std::size_t frame = noColumn;
    std::size_t firstFrame = 0;
    /// Its place in a stack, and what the first place is called there.
    std::size_t z = noColumn;
    std::size_t t = noColumn;
    int firstPlace = 1;
    /// Any other plane, which regions do not keep.
    std::vector<std::size_t> planes{};
    /// A region's identity.
    std::size_t id = noColumn;
    std::size_t classId = noColumn;
    std::size_t score = noColumn;
    std::size_t crowd = noColumn;
    /// The `image` column holds ids, and not the name of an example.
    bool imageIds = false;
    /// The format has fractions of the image's size.
    bool fractions = false;
    std::size_t shapeType = noColumn;
    /// What a box is turned by, and the degrees in its unit, if those are known.
    std::size_t angle = noColumn;
    std::optional<double> angleUnit{};
    /// The size of the image that the shapes were drawn on.
    std::size_t imageWidth = noColumn;
    std::size_t imageHeight = noColumn;
    /// A figure of a whole object, such as its area.
    std::size_t figure = noColumn;
    /// Those whose titles say nothing.
    std::vector<std::size_t> unknown{};

    [[nodiscard]] bool holdVertices() const { return kind == Kind::Vertex || kind == Kind::Napari; }
};

/// Nothing unless the titles name a shape's numbers.
std::optional<Columns> columnsOf(const Cells& header, const RegionOptions& options);

/// Titles for a row that has none, by what its cells look like. Throws Error if that is unclear.
Cells titlesFor(const Cells& row, const RegionOptions& options);

/// Tells a spreadsheet's row of totals from a shape.
class ColumnTotals {
public:
    void add(std::span<const double> numbers);
    [[nodiscard]] bool areMatchedBy(std::span<const double> numbers) const;

private:
    std::vector<double> sums_;
    std::size_t rows_ = 0;
};

struct Table {
    using Visit = std::function<void(const Row&)>;

    Cells header{};
    /// Goes through the rows, and may be called again.
    std::function<void(const Visit&)> rows{};
    NumberStyle style{','};
    /// What messages call a row.
    std::string_view noun = "line";
    /// Each row is a polygon, whose numbers may go on past the header.
    bool ragged = false;
    /// For rows that give none of their own.
    std::string name{};
    std::string image{};
};

/// The header must have passed columnsOf.
void readTable(Table table, const RegionOptions& options, ImageDrafts& drafts);

/// Whether a header near the top of a text names the columns of a shape.
bool hasTableHeader(std::string_view text);
/// The table under the first such header that passes the test. It points into the text.
std::optional<Table> tableUnder(std::string_view text, bool (*isHeader)(const Cells&));

/// Whether a JSON list holds a table's rows as objects.
bool isJsonTable(JsonValue list);

} // namespace txs::io::region_io
