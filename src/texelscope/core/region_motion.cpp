#include "core/region_motion.hpp"

#include <algorithm>
#include <cmath>

#include "core/rasterize.hpp"

namespace txs {
namespace {

bool holdsPoint(const SpanMask& pixels, Point point) {
    const double y = std::floor(point.y);
    const auto span = std::ranges::partition_point(pixels.spans, [&](const Span& before) {
        return before.y != y ? before.y < y : before.end <= point.x;
    });
    return span != pixels.spans.end() && span->y == y && span->begin <= point.x;
}

/// Each pixel takes the old one under its centre.
SpanMask movedPixels(const SpanMask& pixels, const Transform& movement, Size frame) {
    const Rect box = movement.boxAround(pixels.bounds(), 0, Rect::of(frame));
    const Transform back = movement.inverse();
    SpanMask result;
    for (int y = box.y; y < box.bottom(); ++y) {
        for (int x = box.x; x < box.right(); ++x) {
            const int begin = x;
            while (x < box.right() && holdsPoint(pixels, back({x + 0.5, y + 0.5}))) {
                ++x;
            }
            if (x > begin) {
                result.spans.push_back({y, begin, x});
            }
        }
    }
    return result;
}

} // namespace

Region moved(const Region& region, const Transform& movement, Size frame) {
    Region result = region;
    // Moving the vertices would not do: the `coco` rule rounds toward zero.
    if (const auto shift = movement.wholeShift()) {
        const auto [dx, dy] = *shift;
        result.parts = {{.bitmap = std::make_shared<const SpanMask>(
                             rasterize(region, Rect::of(frame).moved(-dx, -dy)).moved(dx, dy))}};
        return result;
    }
    for (Part& part : result.parts) {
        part.shape.reset();
        if (part.bitmap) {
            part.bitmap =
                std::make_shared<const SpanMask>(movedPixels(*part.bitmap, movement, frame));
        }
        for (Ring& ring : part.rings) {
            for (Point& vertex : ring) {
                checkVertex(vertex = movement(vertex));
            }
        }
    }
    return result;
}

Mark moved(Mark mark, const Transform& movement) {
    std::ranges::transform(mark.points, mark.points.begin(), movement);
    return mark;
}

PixelSize moved(const PixelSize& size, const Transform& movement) {
    const std::array<double, 9> back = movement.inverse().matrix;
    if (size.unit.empty() || back[6] != 0 || back[7] != 0) {
        return size.unit.empty() ? size : PixelSize();
    }
    const auto lengthOfAxis = [&](std::size_t axis) {
        return std::hypot(back[axis] * size.x, back[3 + axis] * size.y) / std::abs(back[8]);
    };
    return {lengthOfAxis(0), lengthOfAxis(1), size.unit, size.z};
}

Metadata moved(Metadata metadata, const Transform& movement) {
    if (metadata.pixelSize) {
        const PixelSize size = moved(*metadata.pixelSize, movement);
        metadata.pixelSize = size.unit.empty() ? std::nullopt : std::optional(size);
    }
    const std::array<double, 9> back = movement.inverse().matrix;
    if (back[6] != 0 || back[7] != 0) {
        metadata.georeference.reset();
    } else if (metadata.georeference) {
        std::array<double, 6> toSource{};
        std::transform(back.begin(), back.begin() + 6, toSource.begin(),
                       [&](double entry) { return entry / back[8]; });
        metadata.georeference = metadata.georeference->moved(toSource);
    }
    return metadata;
}

} // namespace txs
