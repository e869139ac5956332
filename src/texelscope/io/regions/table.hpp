#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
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
    /// The frame or plane, which regions do not keep.
    std::vector<std::size_t> planes{};
    std::size_t shapeType = noColumn;
    std::size_t angle = noColumn;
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
    void add(const std::vector<double>& numbers);
    [[nodiscard]] bool areMatchedBy(const std::vector<double>& numbers) const;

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

} // namespace txs::io::region_io
