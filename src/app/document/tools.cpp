#include "document/tools.hpp"

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "document/corrections.hpp"
#include "document/sculpting.hpp"
#include "document/shapes.hpp"

namespace txs::document {
namespace {

/// The corner, towards `to`, of a square at `anchor`.
Point squared(Point anchor, Point to) {
    const double side = std::max(std::abs(to.x - anchor.x), std::abs(to.y - anchor.y));
    return withinLimits({anchor.x + std::copysign(side, to.x - anchor.x),
                         anchor.y + std::copysign(side, to.y - anchor.y)});
}

} // namespace

bool Tools::hasHandles(const Item& item, double reach) {
    const double side = std::max(item.bounds.width, item.bounds.height);
    if (!item.shown() || side <= 3 * reach || side > 16 * reach) {
        return item.shown() && side > 3 * reach;
    }
    double handles = 0;
    for (const Part& part : item.region->parts) {
        forEachHandleRing(part, [&](std::size_t, const Ring& ring) {
            handles += static_cast<double>(ring.size());
        });
    }
    return 1.5 * reach * handles <= 4 * side;
}

void Tools::pick(Tool tool) {
    if (tool != tool_) {
        cancel();
        tool_ = tool;
    }
    if (tool == Tool::Select || tool == Tool::Knife || brushing()) {
        role = ShapeRole::NewRegion;
    }
}

Point Tools::snapped(const Pointer& pointer, RegionId except) const {
    return snap(editor_.near(pointer.at, pointer.reach), pointer.at, pointer.reach,
                pointer.unsnapped ? Snapping{false, false} : snapping, except);
}

Hover Tools::hover(const Pointer& pointer) const {
    if (brushing() || tool_ == Tool::Knife) {
        return {.snapped = snap({}, pointer.at, 0, {false, false})};
    }
    Hover under{.snapped = snapped(pointer)};
    if (tool_ == Tool::Polygon && !draft_.empty()) {
        // A second click on the last vertex is a double click.
        under.closes =
            draft_.size() >= 3 && (distance(pointer.at, draft_.front()) <= pointer.reach ||
                                   under.snapped == draft_.back());
        return under;
    }
    if (tool_ == Tool::Select || tool_ == Tool::Line) {
        // The lines of other frames are not on screen, and a track of lines is only shown.
        std::vector<Mark> lines;
        for (const Mark& mark : editor_.document().marks) {
            lines.push_back(mark.frames->tracks.empty() ? editor_.placed(mark).value_or(Mark{})
                                                        : Mark{});
        }
        under.line = pickLine(lines, pointer.at, pointer.reach);
    }
    if (under.line || (tool_ != Tool::Select && tool_ != Tool::Polygon)) {
        return under;
    }
    const Document& document = editor_.document();
    const Item* selected = editor_.selected();
    const bool editable = selected != nullptr && hasHandles(*selected, pointer.reach);
    // Where regions share a vertex, the selected one has it.
    if (editable) {
        under.vertex = pickHandle(*selected, pointer.at, pointer.reach);
    }
    // The Select tool holds only the handles that are on screen.
    if (!under.vertex && tool_ == Tool::Polygon) {
        const auto hit =
            pickVertex(editor_.near(pointer.at, pointer.reach), pointer.at, pointer.reach);
        if (hit && hasHandles(*document.find(hit->vertex.region), pointer.reach)) {
            under.vertex = hit;
        }
    }
    if (tool_ == Tool::Select) {
        if (editable && !under.vertex) {
            under.edge = pickEdge(*selected, pointer.at, pointer.reach / 2);
        }
        under.region =
            pickRegion(editor_.near(pointer.at, pointer.reach), pointer.at, pointer.reach / 2);
    }
    return under;
}

bool Tools::press(const Pointer& pointer) {
    editor_.commit();
    const Hover under = hover(pointer);
    pressed_ = pointer.at;
    anchor_ = under.snapped;
    moved_ = false;
    clicked_ = 0;
    shape_.reset();
    if (under.line) {
        holdLine(*under.line);
        return true;
    }
    if (tool_ == Tool::Select) {
        return pressToSelect(pointer, under);
    }
    if (tool_ == Tool::Polygon) {
        pressPolygon(under);
    } else if (tool_ == Tool::Line) {
        drag_ = Drag::NewLine;
    } else if (tool_ == Tool::Wand) {
        wand(pointer.at);
    } else if (brushing()) {
        stroke_ = tool_ == Tool::Brush
                      ? startPainting(editor_, brush, frame, anchor_, pointer.shift)
                      : startErasing(editor_, brush, frame);
        drag_ = Drag::Stroke;
        stroke_->extend(anchor_);
    } else {
        drag_ = tool_ == Tool::Knife ? Drag::Cut : Drag::Shape;
        draft_ = {anchor_};
    }
    return true;
}

RegionId Tools::clickedRegion(const Pointer& pointer, const Hover& under) const {
    const std::optional<VertexHit>& hit = under.vertex ? under.vertex : under.edge;
    if (!hit) {
        return under.region;
    }
    // A handle reaches into its neighbours, which must stay easy to click.
    const Item* other = editor_.document().find(under.region);
    const bool meant =
        other != nullptr && other->id != hit->vertex.region &&
        (!hasHandles(*other, pointer.reach) || distance(hit->at, pointer.at) > pointer.reach / 3);
    return meant ? other->id : 0;
}

bool Tools::pressToSelect(const Pointer& pointer, const Hover& under) {
    clicked_ = pointer.shift ? 0 : clickedRegion(pointer, under);
    if (pointer.shift) {
        drag_ = Drag::Box;
    } else if (under.vertex) {
        held_ = under.vertex->vertex;
        editor_.selectVertex(held_);
        drag_ = Drag::Vertex;
    } else if (under.edge) {
        held_ = under.edge->vertex;
        editor_.insertVertex(held_, snapped({under.edge->at, 0, false, pointer.unsnapped}));
        drag_ = Drag::Vertex;
    } else if (under.region != 0) {
        editor_.select(editor_.isSelected(under.region) ? editor_.selection()
                                                        : std::set{under.region});
        beforeDrag_.clear();
        for (const RegionId id : editor_.selection()) {
            beforeDrag_.push_back(*editor_.document().find(id));
        }
        drag_ = Drag::Regions;
    }
    return dragging();
}

void Tools::pressPolygon(const Hover& under) {
    if (under.closes) {
        finish();
    } else if (under.vertex) {
        // A drag moves that vertex. A click starts a polygon there, once it is released.
        held_ = under.vertex->vertex;
        drag_ = Drag::Vertex;
    } else if (draft_.empty() || draft_.back() != under.snapped) {
        draft_.push_back(under.snapped);
    }
}

void Tools::move(const Pointer& pointer) {
    moved_ = moved_ || distance(pointer.at, pressed_) > pointer.reach / 3;
    if (!moved_) {
        return;
    }
    if (drag_ == Drag::Vertex && findVertex(editor_.document(), held_)) {
        moveHeld(pointer);
    } else if (drag_ == Drag::Regions) {
        moveRegions(pointer);
    } else if (drag_ == Drag::NewLine || drag_ == Drag::Line) {
        moveLine(pointer);
    } else if (drag_ == Drag::Shape) {
        extendShape(pointer);
    } else if (drag_ == Drag::Stroke) {
        stroke_->extend(hover(pointer).snapped);
    } else if (drag_ == Drag::Cut) {
        extendCut(pointer);
    } else if (drag_ == Drag::Box) {
        draft_ = rectangleRing(pressed_, pointer.at);
    }
}

void Tools::holdLine(const LineHit& hit) {
    editor_.selectMark(hit.mark);
    heldLine_ = hit;
    lineBeforeDrag_ = editor_.document().marks[hit.mark].points;
    drag_ = Drag::Line;
}

void Tools::moveLine(const Pointer& pointer) {
    const bool whole = snapping.pixels && !pointer.unsnapped;
    if (drag_ == Drag::NewLine) {
        const Point start = linePointAt(pressed_, whole);
        editor_.addMark({.points = {start, start}, .width = lineWidth});
        holdLine({*editor_.selectedMark(), 1});
    }
    Ring points = lineBeforeDrag_;
    if (const std::optional<std::size_t> end = heldLine_.point) {
        const Point to = linePointAt(pointer.at, whole);
        points[*end] = pointer.shift ? straightened(points[*end == 0 ? 1 : *end - 1], to) : to;
    } else {
        const Point by =
            snap({}, {pointer.at.x - pressed_.x, pointer.at.y - pressed_.y}, 0, {whole, false});
        for (Point& at : points) {
            at = withinLimits({at.x + by.x, at.y + by.y});
        }
    }
    editor_.changeMark(heldLine_.mark, [&](Mark& line) { line.points = points; });
}

void Tools::moveHeld(const Pointer& pointer) {
    if (tool_ == Tool::Polygon) {
        editor_.select({held_.region});
    }
    Point to = snapped(pointer, held_.region);
    const auto shape = shapeOf(editor_.document().find(held_.region)->region->parts[held_.part]);
    if (shape && pointer.shift && held_.index < 4) {
        // Opposite corners are listed in pairs.
        to = squared(handlesOf(*shape)[held_.index ^ 1U], to);
    }
    editor_.moveVertex(held_, to);
}

void Tools::moveRegions(const Pointer& pointer) {
    const Point by = snap({}, {pointer.at.x - pressed_.x, pointer.at.y - pressed_.y}, 0,
                          {snapping.pixels && !pointer.unsnapped, false});
    for (const Item& item : beforeDrag_) {
        editor_.change(item.id, [&](Region& region) {
            region = *item.region;
            translate(region, by);
        });
    }
}

void Tools::extendShape(const Pointer& pointer) {
    if (tool_ == Tool::Freehand) {
        const Point at = snapped({pointer.at, 0, false, pointer.unsnapped});
        if (distance(at, draft_.back()) > pointer.reach / 2) {
            draft_.push_back(at);
        }
        return;
    }
    const Point to = pointer.shift ? squared(anchor_, snapped(pointer)) : snapped(pointer);
    shape_ = Shape::between(
        tool_ == Tool::Rectangle ? Shape::Kind::Rectangle : Shape::Kind::Ellipse, anchor_, to);
    const bool flat = to.x == anchor_.x || to.y == anchor_.y;
    draft_ = flat ? Ring{anchor_, to} : shapePart(*shape_, editor_.ruleForNew(false)).rings.front();
}

void Tools::extendCut(const Pointer& pointer) {
    const Point at = hover(pointer).snapped;
    if (pointer.shift) {
        draft_ = {anchor_};
    } else if (draft_.size() > 1 && distance(draft_.end()[-2], draft_.back()) < pointer.reach) {
        draft_.pop_back();
    }
    draft_.push_back(at);
}

void Tools::release(const Pointer& pointer) {
    move(pointer);
    const Drag ended = std::exchange(drag_, Drag::None);
    if (ended == Drag::Shape) {
        finish();
        draft_.clear();
    } else if (ended == Drag::Stroke) {
        if (std::exchange(stroke_, nullptr)->finish()) {
            drawn();
        }
    } else if (ended == Drag::Cut && moved_) {
        cutRegions(editor_, std::exchange(draft_, {}));
    } else if (ended == Drag::Cut) {
        draft_.clear();
        const RegionId under =
            pickRegion(editor_.near(pointer.at, pointer.reach), pointer.at, pointer.reach / 2);
        editor_.select(under != 0 ? std::set{under} : std::set<RegionId>());
    } else if (ended == Drag::Box && moved_) {
        selectInBox();
    } else if (ended == Drag::Box && hover(pointer).region != 0) {
        editor_.toggleSelected(hover(pointer).region);
    } else if (ended == Drag::Vertex && tool_ == Tool::Polygon && !moved_) {
        draft_ = {anchor_};
    } else if (ended != Drag::None && clicked_ != 0 && !moved_) {
        // The press may have inserted a vertex.
        editor_.revert();
        editor_.select({clicked_});
    }
    editor_.commit();
}

void Tools::selectInBox() {
    const Ring box = std::exchange(draft_, {});
    std::set<RegionId> chosen = editor_.selection();
    for (const Item* item : editor_.index()->shownIn(pixelBounds(Part{{box}}))) {
        if (item->bounds.right() >= box[0].x && item->bounds.x <= box[2].x &&
            item->bounds.bottom() >= box[0].y && item->bounds.y <= box[2].y) {
            chosen.insert(item->id);
        }
    }
    editor_.select(std::move(chosen));
}

void Tools::finish() {
    if (draft_.size() < 3 || dragging()) {
        return;
    }
    const Ring ring = std::exchange(draft_, {});
    const Item* target = editor_.selected();
    const auto partUnder = [&](FillRule rule) {
        return shape_ ? shapePart(*shape_, rule) : Part{{ring}};
    };
    if (role == ShapeRole::NewRegion || target == nullptr) {
        const FillRule rule = editor_.ruleForNew(shape_ && shape_->kind == Shape::Kind::Rectangle);
        editor_.add({{.rule = rule, .parts = {partUnder(rule)}}});
        drawn();
    } else {
        editor_.select({target->id});
        editor_.change(target->id, [&](Region& region) {
            if (role == ShapeRole::Part) {
                region.parts.push_back(partUnder(region.rule));
            } else if (!subtract(region, partUnder(region.rule).rings.front())) {
                throw Error("that hole misses the selected region; draw it over the region");
            } else if (region.parts.empty()) {
                throw Error("that hole would leave nothing of the region; Delete removes it");
            }
        });
    }
    role = ShapeRole::NewRegion;
    editor_.commit();
}

bool Tools::cancel() {
    const bool busy = dragging() || !draft_.empty();
    if (dragging()) {
        editor_.revert();
    }
    drag_ = Drag::None;
    stroke_.reset();
    draft_.clear();
    return busy;
}

bool Tools::retract() {
    if (draft_.empty() || dragging()) {
        return false;
    }
    draft_.pop_back();
    return true;
}

} // namespace txs::document
