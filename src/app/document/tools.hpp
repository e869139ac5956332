#pragma once

#include <optional>

#include "document/editor.hpp"
#include "document/lines.hpp"
#include "document/picking.hpp"
#include "document/stroke.hpp"

namespace txs::document {

enum class Tool : std::uint8_t {
    Select,
    Polygon,
    Rectangle,
    Ellipse,
    Freehand,
    Line,
    Wand,
    Brush,
    Eraser,
    Knife
};

/// What the next finished shape becomes.
enum class ShapeRole : std::uint8_t { NewRegion, Part, Hole };

struct Pointer {
    /// In image pixels.
    Point at{};
    /// How far from a vertex or an edge still counts as on it, in image pixels.
    double reach = 1;
    /// Adds to the selection, makes a square, a circle or a straight cut, or paints the selection.
    bool shift = false;
    bool unsnapped = false;
};

/// What a press would take hold of.
struct Hover {
    std::optional<VertexHit> vertex{};
    std::optional<VertexHit> edge{};
    RegionId region = 0;
    /// Where a new vertex would land.
    Point snapped{};
    bool closes = false;
    std::optional<LineHit> line{};
};

/// Turns the pointer into edits. All is in image pixels, so the view may move in mid-draw.
class Tools {
public:
    explicit Tools(Editor& editor) : editor_(editor) {}

    Snapping snapping;
    ShapeRole role = ShapeRole::NewRegion;
    /// Called when a shape has become a new region.
    std::function<void()> drawn = [] {};
    /// Called with the place of the wand's click.
    std::function<void(Point)> wand = [](Point) {};
    /// Of a new line.
    double lineWidth = 1;
    Brush brush;
    /// A stroke keeps within it.
    Size frame;

    [[nodiscard]] Tool tool() const { return tool_; }
    [[nodiscard]] bool brushing() const { return tool_ == Tool::Brush || tool_ == Tool::Eraser; }
    void pick(Tool tool);

    /// False if nothing took the press, which leaves it free to pan the view.
    bool press(const Pointer& pointer);
    void move(const Pointer& pointer);
    void release(const Pointer& pointer);

    // Whichever call finishes a shape throws Error if it is a hole that misses its region, or
    // leaves nothing of it, or a cut that parts nothing.

    /// Closes a polygon of three vertices or more.
    void finish();
    /// Drops the shape or the drag in progress. False if there was none.
    bool cancel();
    /// Takes back the polygon's last vertex. False if there was none.
    bool retract();

    /// The shape being drawn.
    [[nodiscard]] const Ring& draft() const { return draft_; }
    /// While true, edits belong to one step of undo.
    [[nodiscard]] bool dragging() const { return drag_ != Drag::None; }
    [[nodiscard]] Hover hover(const Pointer& pointer) const;

    /// A region too small on screen for its handles shows none, so that it can be seen and moved.
    static bool hasHandles(const Item& item, double reach);

private:
    enum class Drag : std::uint8_t {
        None,
        Vertex,
        Regions,
        Shape,
        Box,
        NewLine,
        Line,
        Stroke,
        Cut
    };

    [[nodiscard]] Point snapped(const Pointer& pointer, RegionId except = 0) const;
    bool pressToSelect(const Pointer& pointer, const Hover& under);
    [[nodiscard]] RegionId clickedRegion(const Pointer& pointer, const Hover& under) const;
    void pressPolygon(const Hover& under);
    void moveHeld(const Pointer& pointer);
    void moveRegions(const Pointer& pointer);
    void extendShape(const Pointer& pointer);
    void extendCut(const Pointer& pointer);
    void selectInBox();
    void holdLine(const LineHit& hit);
    void moveLine(const Pointer& pointer);

    Editor& editor_;
    Tool tool_ = Tool::Select;
    Drag drag_ = Drag::None;
    Ring draft_;
    /// What the draft is the ring of.
    std::optional<Shape> shape_;
    Point pressed_;
    Point anchor_;
    /// The pointer has left the place of the press, so this is a drag and not a click.
    bool moved_ = false;
    VertexRef held_;
    /// What is selected alone, if the press turns out to be a click.
    RegionId clicked_ = 0;
    std::vector<Item> beforeDrag_;
    LineHit heldLine_;
    Ring lineBeforeDrag_;
    std::unique_ptr<Stroke> stroke_;
};

} // namespace txs::document
