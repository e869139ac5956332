#include "io/regions/draft.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/rescale.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

/// The size that the draft's coordinates must be scaled from, if any.
std::optional<Size> sizeToScaleFrom(const Draft& draft, const RegionTarget& target, bool rescale) {
    if (draft.normalized && !(draft.regions.empty() && draft.marks.empty())) {
        if (!target.size) {
            throw Error("its coordinates are fractions of an image's size; name the image with "
                        "--like");
        }
        return Size{1, 1};
    }
    if (!draft.imageSize || !target.size || *draft.imageSize == *target.size) {
        return std::nullopt;
    }
    const Size saved = *draft.imageSize;
    if (rescale) {
        return saved;
    }
    const bool swapped = Size{saved.height, saved.width} == *target.size;
    throw Error(fmt::format(
        "the regions were saved for {}x{}, but {} is {}x{}; {}use --rescale to scale them to fit",
        saved.width, saved.height, target.imagePath.empty() ? "the image" : target.imagePath,
        target.size->width, target.size->height,
        swapped ? "the sides are swapped, so add or remove --no-orient, or " : ""));
}

/// Fractions are most often written to six places, which leaves a box's sides a hair from the
/// pixels that they were drawn on.
void snapBox(Part& part, Size size) {
    const auto snap = [](double value, int side) {
        const double near = std::round(2 * value) / 2;
        return std::abs(value - near) <= std::min(0.76e-6 * side, 0.01) ? near : value;
    };
    if (part.shape && part.shape->kind == Shape::Kind::Rectangle) {
        for (Point* corner : {&part.shape->low, &part.shape->high}) {
            *corner = {snap(corner->x, size.width), snap(corner->y, size.height)};
        }
        part.rings = {rectangleRing(part.shape->low, part.shape->high)};
    }
}

} // namespace

Region& Draft::add(std::string name, FillRule rule) {
    return regions.emplace_back(Region{.name = std::move(name), .rule = rule});
}

void Draft::charge(std::size_t count) {
    checkVertexCount(count);
    checkVertexCount(vertices += count);
}

Ring Draft::accept(Ring ring) {
    charge(ring.size());
    for (const Point& vertex : ring) {
        checkVertex(vertex);
    }
    return ring;
}

Ring Draft::ringFrom(JsonValue points) {
    Ring ring;
    ring.reserve(points.size());
    for (const JsonValue point : points) {
        ring.push_back(pointFrom(point));
    }
    return accept(std::move(ring));
}

void Draft::addMark(std::string name, Mark::Kind kind, Ring points) {
    ++withoutArea;
    if (!points.empty()) {
        marks.push_back({std::move(name), kind, accept(std::move(points))});
    }
}

bool Draft::hasFrames() const {
    const auto framed = [](const auto& shape) { return !shape.frames->isEvery(); };
    return std::ranges::any_of(regions, framed) || std::ranges::any_of(marks, framed);
}

void Draft::doubtPositions(std::string_view tool, std::string_view noun) {
    const auto tied = std::count_if(regions.begin(), regions.end(), [](const Region& region) {
        return region.position != StackPosition{} && region.frames->isEvery();
    });
    tiedToPlanes = tied > 0;
    if (tiedToPlanes) {
        doubt = fmt::format("{} ties {} to planes of a stack, but each applies to every frame and "
                            "channel here; measure with --positions to keep each to its own",
                            tool, counted(static_cast<std::size_t>(tied), noun));
    }
}

void Draft::noteUnread(const JsonObject& object, std::initializer_list<std::string_view> known) {
    constexpr std::size_t enough = 20;
    for (const auto& [key, value] : object.members()) {
        if (from.unread.size() < enough && !value.isEmpty() && !isAnyOf(key, known) &&
            (value.isArray() || value.isObject() || !isAnyOf(value.text(), {"0", "false"}))) {
            from.unread.insert(excerpt(key));
        }
    }
}

Point pointFrom(JsonValue value) {
    if (value.isObject()) {
        const JsonObject point(value);
        return {point.required("x").number(), point.required("y").number()};
    }
    if (!value.isArray() || value.size() < 2) {
        value.expected("a vertex such as [10, 20]");
    }
    return {value[0].number(), value[1].number()};
}

std::optional<Size> sizeFrom(JsonValue width, JsonValue height) {
    if (width.isNull() || height.isNull()) {
        return std::nullopt;
    }
    const Size size{width.integer(), height.integer()};
    return size.width > 0 && size.height > 0 ? std::optional(size) : std::nullopt;
}

/// A writer for each vertex would take most of the time of a slide's export.
Json ringJson(const Ring& ring) {
    return Json::listOf(ring, [](Point vertex) {
        return Json::raw(fmt::format("[{},{}]", Json(vertex.x).text(), Json(vertex.y).text()));
    });
}

std::optional<std::size_t> frameNumber(std::optional<double> value) {
    return value && *value >= 0 && *value < 1e9 && *value == std::floor(*value)
               ? std::optional(static_cast<std::size_t>(*value))
               : std::nullopt;
}

double tidied(double value) {
    return std::round(value * 1e9) / 1e9;
}

void checkStorable(const Region& region) {
    try {
        for (const Part& part : region.parts) {
            for (const Ring& ring : part.rings) {
                std::ranges::for_each(ring, checkVertex);
            }
            if (part.bitmap) {
                const Rect box = part.bitmap->bounds();
                checkVertex({1.0 * box.right(), 1.0 * box.bottom()});
            }
        }
    } catch (const Error& error) {
        throw Error(fmt::format("region {}: {}; write a label image with mask --labels instead",
                                excerpt(region.name), error.what()));
    }
}

Part partOf(Ring ring) {
    Part part;
    part.rings.push_back(std::move(ring));
    return part;
}

Part partOf(SpanMask pixels) {
    return {.bitmap = std::make_shared<const SpanMask>(std::move(pixels))};
}

Ring boxRing(Point corner, Point opposite) {
    checkVertex(corner);
    checkVertex(opposite);
    return rectangleRing(corner, opposite);
}

RegionSet fit(Draft draft, const RegionTarget& target, const RegionOptions& options) {
    const std::optional<Size> from = sizeToScaleFrom(draft, target, options.rescale);
    std::size_t number = 0;
    for (Region& region : draft.regions) {
        ++number;
        if (region.name.empty()) {
            region.name = std::to_string(number);
        }
        region.rule = options.rule.value_or(region.rule);
        if (from) {
            rescale(region, *from, *target.size);
        }
        for (std::size_t part = 0; draft.normalized && part < region.parts.size(); ++part) {
            snapBox(region.parts[part], *target.size);
        }
    }
    number = 0;
    for (Mark& mark : draft.marks) {
        ++number;
        if (mark.name.empty()) {
            mark.name = std::to_string(number);
        }
        if (from) {
            rescale(mark, *from, *target.size);
        }
    }
    draft.from.imageSize = draft.imageSize;
    const bool tied = std::any_of(draft.regions.begin(), draft.regions.end(),
                                  [](auto& region) { return region.position != StackPosition{}; });
    return {.regions = std::move(draft.regions),
            .imageSize = target.size ? target.size : draft.imageSize,
            .imagePath = target.imagePath.empty() ? draft.imagePath : target.imagePath,
            .marks = std::move(draft.marks),
            .from = std::move(draft.from),
            .byPosition = options.positions && tied,
            .recipe = std::move(draft.recipe)};
}

void noticeWithoutArea(const std::string& path, std::size_t count, const RegionOptions& options,
                       bool closed) {
    if (count > 0 && options.notice) {
        options.notice(
            fmt::format("{}: passed over {} with no area, such as points and lines{}", path,
                        counted(count, "shape"),
                        closed ? "; if its closed lines are outlines, use --shapes polygon" : ""));
    }
}

} // namespace txs::io::region_io
