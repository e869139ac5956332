#include "core/region.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace txs {

std::string_view toString(FillRule rule) {
    return rule == FillRule::OpenCv ? "opencv" : rule == FillRule::Center ? "center" : "coco";
}

std::optional<FillRule> parseFillRule(std::string_view text) {
    for (const FillRule rule : everyFillRule) {
        if (text == toString(rule)) {
            return rule;
        }
    }
    return std::nullopt;
}

Ring rectangleRing(Point corner, Point opposite) {
    const auto [left, right] = std::minmax(corner.x, opposite.x);
    const auto [top, bottom] = std::minmax(corner.y, opposite.y);
    return {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
}

Shape Shape::between(Kind kind, Point corner, Point opposite) {
    const Ring corners = rectangleRing(corner, opposite);
    return {kind, corners[0], corners[2]};
}

Shape Shape::over(Kind kind, const Rect& pixels) {
    return {kind, {1.0 * pixels.x, 1.0 * pixels.y}, {1.0 * pixels.right(), 1.0 * pixels.bottom()}};
}

Rect Shape::nearestPixels() const {
    const auto edge = [](double value) { return static_cast<int>(std::floor(value + 0.5)); };
    return Rect::between(edge(low.x), edge(low.y), edge(high.x), edge(high.y));
}

Region Region::ofPixels(SpanMask pixels, std::string name) {
    Region region{std::move(name), FillRule::Center};
    region.parts.emplace_back().bitmap = std::make_shared<const SpanMask>(std::move(pixels));
    return region;
}

bool Region::operator==(const Region& other) const {
    return name == other.name && rule == other.rule && color == other.color &&
           visible == other.visible && position == other.position && processed == other.processed &&
           identity == other.identity && frames == other.frames && parts == other.parts;
}

bool Part::operator==(const Part& other) const {
    return rings == other.rings && shape == other.shape &&
           (bitmap == other.bitmap || (bitmap && other.bitmap && *bitmap == *other.bitmap));
}

Region Region::polygon(Ring ring, FillRule rule, std::string name) {
    Region region{.name = std::move(name), .rule = rule};
    region.parts.emplace_back().rings.push_back(std::move(ring));
    return region;
}

bool Mark::operator==(const Mark& other) const {
    return name == other.name && kind == other.kind && points == other.points &&
           width == other.width && position == other.position && frames == other.frames;
}

void checkVertex(Point vertex) {
    if (!(std::abs(vertex.x) < limits::coordinate && std::abs(vertex.y) < limits::coordinate)) {
        throw Error(fmt::format("the vertex ({}, {}) is past the limit: a coordinate must be "
                                "finite and under {} in magnitude",
                                vertex.x, vertex.y, limits::coordinate));
    }
}

void checkVertexCount(std::size_t count) {
    if (count > limits::verticesInFile) {
        throw Error(fmt::format("it holds more than the limit of {} million vertices; split the "
                                "file or simplify its shapes",
                                limits::verticesInFile / 1'000'000));
    }
}

std::int64_t toSubpixels(double coordinate) {
    return std::llrint(coordinate * static_cast<double>(subpixelsPerPixel));
}

Rect pixelBounds(const Part& part) {
    if (part.bitmap) {
        return part.bitmap->bounds();
    }
    Point low{limits::coordinate, limits::coordinate};
    Point high{-limits::coordinate, -limits::coordinate};
    for (const Ring& ring : part.rings) {
        for (const Point& vertex : ring) {
            low = {std::min(low.x, vertex.x), std::min(low.y, vertex.y)};
            high = {std::max(high.x, vertex.x), std::max(high.y, vertex.y)};
        }
    }
    const auto pixel = [](double value) { return static_cast<int>(std::floor(value)); };
    return Rect::between(pixel(low.x), pixel(low.y), pixel(high.x) + 1, pixel(high.y) + 1);
}

Rect pixelBounds(const Region& region) {
    Rect bounds;
    for (const Part& part : region.parts) {
        bounds = enclose(bounds, pixelBounds(part));
    }
    return bounds;
}

ImageFormat maskFormat(Size frame, std::size_t regions, bool labels) {
    constexpr std::size_t mostLabels = 65535;
    if (labels && regions > mostLabels) {
        throw Error(fmt::format("a label image holds {} regions, and there are {}; write a plain "
                                "mask, or split the regions",
                                mostLabels, regions));
    }
    return {frame.width, frame.height, 1, labels ? SampleType::U16 : SampleType::U8};
}

} // namespace txs
