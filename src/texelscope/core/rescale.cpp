#include "core/rescale.hpp"

#include "core/track.hpp"

namespace txs {
namespace {

/// Each pixel takes the value of the old pixel under its centre.
SpanMask resampled(const SpanMask& pixels, Size from, Size to) {
    const auto firstAt = [](std::int64_t edge, std::int64_t before, std::int64_t after) {
        return static_cast<int>((2 * edge * after + before - 1) / (2 * before));
    };
    std::vector<Span> spans;
    for (const Span& span : pixels.clipped(Rect::of(from)).spans) {
        const int begin = firstAt(span.begin, from.width, to.width);
        const int end = firstAt(span.end, from.width, to.width);
        const int top = firstAt(span.y, from.height, to.height);
        const int bottom = begin < end ? firstAt(span.y + 1, from.height, to.height) : top;
        checkVertexCount(2 * (spans.size() + static_cast<std::size_t>(bottom - top)));
        for (int y = top; y < bottom; ++y) {
            spans.push_back({y, begin, end});
        }
    }
    return SpanMask::fromSpans(std::move(spans));
}

void rescalePart(Part& part, Size from, Size to) {
    const auto scale = [&](Point& vertex) {
        // Multiplied first, so that a vertex which should be whole is not floored down.
        vertex = {vertex.x * to.width / from.width, vertex.y * to.height / from.height};
        checkVertex(vertex);
    };
    if (part.bitmap) {
        part.bitmap = std::make_shared<const SpanMask>(resampled(*part.bitmap, from, to));
    }
    for (Ring& ring : part.rings) {
        std::for_each(ring.begin(), ring.end(), scale);
    }
    if (part.shape) {
        scale(part.shape->low);
        scale(part.shape->high);
    }
}

} // namespace

ShapeTrack withoutTurns(const ShapeTrack& track, FillRule rule) {
    ShapeTrack keys;
    checkVertexCount(4 * (track.back().frame - track.front().frame));
    for (std::size_t frame = track.front().frame; frame <= track.back().frame; ++frame) {
        std::optional<Part> part = partOn(track, frame, rule);
        keys.push_back({.frame = frame, .part = part.value_or(Part{}), .outside = !part});
    }
    return keys;
}

void rescale(Region& region, Size from, Size to) {
    for (Part& part : region.parts) {
        rescalePart(part, from, to);
    }
    if (region.frames->tracks.empty()) {
        return;
    }
    const bool stretched =
        std::int64_t{to.width} * from.height != std::int64_t{to.height} * from.width;
    for (ShapeTrack& track : region.frames.edit().tracks) {
        if (stretched && std::ranges::any_of(track, [](auto& key) { return key.turn != 0; })) {
            track = withoutTurns(track, region.rule);
        }
        for (TrackKey& key : track) {
            rescalePart(key.part, from, to);
        }
    }
}

void rescale(Mark& mark, Size from, Size to) {
    Region line = Region::polygon(std::move(mark.points));
    line.frames = std::move(mark.frames);
    rescale(line, from, to);
    mark.frames = std::move(line.frames);
    mark.points = std::move(line.parts[0].rings[0]);
}

} // namespace txs
