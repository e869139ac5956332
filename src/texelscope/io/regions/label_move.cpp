#include "io/regions/label_move.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/convex.hpp"
#include "core/region_motion.hpp"
#include "core/rescale.hpp"
#include "core/shape.hpp"

namespace txs::io::region_io {
namespace {

Point toTenThousandths(Point point) {
    // Adding zero turns -0 into 0.
    return {std::round(point.x * 1e4) / 1e4 + 0.0, std::round(point.y * 1e4) / 1e4 + 0.0};
}

bool isWithin(Point point, Size frame) {
    return point.x >= 0 && point.y >= 0 && point.x <= frame.width && point.y <= frame.height;
}

Part movedPart(const Part& part, FillRule rule, const Movement& movement, Size frame) {
    Part result = movedShapes({.rule = rule, .parts = {part}}, movement, frame).parts[0];
    for (Ring& ring : result.rings) {
        std::ranges::transform(ring, ring.begin(), toTenThousandths);
    }
    if (result.shape) {
        const Shape& shape = *result.shape;
        return shapePart({shape.kind, toTenThousandths(shape.low), toTenThousandths(shape.high)},
                         rule);
    }
    return result;
}

/// Nothing if it is outside the frame.
std::optional<Part> withinFrame(Part part, FillRule rule, Size frame, bool asBox) {
    const auto isInside = [&](const Ring& ring) {
        return std::ranges::all_of(ring, [&](Point vertex) { return isWithin(vertex, frame); });
    };
    if (!std::ranges::all_of(part.rings, isInside)) {
        asBox = asBox || (part.shape && part.shape->kind == Shape::Kind::Rectangle);
        part.shape.reset();
        for (Ring& ring : part.rings) {
            ring = clippedRing(std::move(ring), cornersOf(Rect::of(frame)));
            std::ranges::transform(ring, ring.begin(), toTenThousandths);
        }
        std::erase_if(part.rings, [](const Ring& ring) { return areaOf(ring) < 5e-7; });
    }
    if (part.bitmap ? part.bitmap->spans.empty() : part.rings.empty()) {
        return std::nullopt;
    }
    if (asBox && !part.shape) {
        return shapePart(part.bitmap ? Shape::over(Shape::Kind::Rectangle, part.bitmap->bounds())
                                     : shapeAround(part, Shape::Kind::Rectangle),
                         rule);
    }
    return part;
}

/// A key cannot be cut off, as what lies between two keys would change.
void moveTracks(FrameScope& scope, FillRule rule, const LabelMove& move) {
    for (ShapeTrack& track : scope.tracks) {
        if (std::ranges::any_of(track, [](const TrackKey& key) { return key.turn != 0; })) {
            track = withoutTurns(track, rule);
        }
        for (TrackKey& key : track) {
            key.part = movedPart(key.part, rule, Transform{move.transform.matrix}, move.to);
        }
    }
}

} // namespace

bool LabelMove::onlyScales() const {
    const auto& m = transform.matrix;
    return !transform.shown && m[1] == 0 && m[3] == 0 && m[6] == 0 && m[7] == 0 &&
           (*this)({0, 0}) == Point{} &&
           (*this)({1.0 * from.width, 1.0 * from.height}) == Point{1.0 * to.width, 1.0 * to.height};
}

bool LabelMove::mirrors() const {
    const Point centre{from.width / 2.0, from.height / 2.0};
    const Point origin = transform(centre);
    const Point right = transform({centre.x + 1, centre.y});
    const Point down = transform({centre.x, centre.y + 1});
    return (right.x - origin.x) * (down.y - origin.y) < (right.y - origin.y) * (down.x - origin.x);
}

Point LabelMove::operator()(Point point) const {
    return toTenThousandths(transform(point));
}

std::optional<Point> LabelMove::keypoint(Point point) const {
    const Point there = (*this)(point);
    if (transform.shown && !windowHolds(*transform.shown, std::array{transform(point)})) {
        return std::nullopt;
    }
    return isWithin(there, to) || onlyScales() ? std::optional(there) : std::nullopt;
}

RegionSet movedSet(LabelMove move, bool uprightBoxes) {
    const RegionSet& set = *move.before;
    RegionSet result = set;
    result.imageSize = move.to;
    result.regions.clear();
    const bool scales = move.onlyScales();
    for (Region region : set.regions) {
        const std::optional<Shape> shape = shapeOf(region);
        const bool asBox = uprightBoxes && shape && shape->kind == Shape::Kind::Rectangle;
        const bool tracked = !region.frames->tracks.empty();
        std::vector<Part> parts;
        for (const Part& part : region.parts) {
            std::optional<Part> there =
                movedPart(part, region.rule,
                          tracked ? Movement({move.transform.matrix}) : move.transform, move.to);
            if (!scales && !tracked) {
                there = withinFrame(std::move(*there), region.rule, move.to, asBox);
            }
            if (there) {
                parts.push_back(std::move(*there));
            }
        }
        region.parts = std::move(parts);
        moveTracks(region.frames.edit(), region.rule, move);
        if (region.parts.empty()) {
            move.gone.insert(region.origin);
        } else {
            result.regions.push_back(std::move(region));
        }
    }
    for (Mark& mark : result.marks) {
        std::ranges::transform(mark.points, mark.points.begin(), std::cref(move));
        moveTracks(mark.frames.edit(), FillRule::Center, move);
    }
    result.from.move = std::make_shared<const LabelMove>(std::move(move));
    return result;
}

} // namespace txs::io::region_io
