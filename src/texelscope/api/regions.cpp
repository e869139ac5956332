#include <cstdlib>

#include <fmt/core.h>

#include "convert.hpp"

namespace txs::api {
namespace {

std::shared_ptr<const SpanMask> bitmapOf(const std::vector<texelscope::PixelRun>& runs) {
    constexpr std::int64_t farthest = 1 << 30;
    std::vector<Span> spans;
    spans.reserve(runs.size());
    for (const texelscope::PixelRun& run : runs) {
        if (run.end < run.begin || run.begin < -farthest || run.end > farthest ||
            std::abs(std::int64_t{run.y}) > farthest) {
            throw Error(
                fmt::format("{} to {} in row {} is no run of pixels", run.begin, run.end, run.y));
        }
        if (run.begin < run.end) {
            spans.push_back({run.y, run.begin, run.end});
        }
    }
    return std::make_shared<SpanMask>(SpanMask::fromSpans(std::move(spans)));
}

texelscope::NamedRegion toNamed(const Region& region) {
    const StackPosition& at = region.position;
    texelscope::NamedRegion named{
        .name = region.name, .color = region.color, .position = {at.c, at.z, at.t, at.plane}};
    named.outline.rule = region.rule == FillRule::Center ? texelscope::FillRule::Center
                         : region.rule == FillRule::Coco ? texelscope::FillRule::Coco
                                                         : texelscope::FillRule::OpenCv;
    for (const Part& part : region.parts) {
        if (part.bitmap) {
            for (const Span& span : part.bitmap->spans) {
                named.runs.push_back({span.y, span.begin, span.end});
            }
            continue;
        }
        std::vector<texelscope::Ring>& rings = named.outline.parts.emplace_back();
        for (const Ring& ring : part.rings) {
            texelscope::Ring& vertices = rings.emplace_back();
            for (const Point& vertex : ring) {
                vertices.push_back({vertex.x, vertex.y});
            }
        }
    }
    return named;
}

} // namespace

Region toEngine(const texelscope::Region& region) {
    Region converted{.rule = toEngine(region.rule)};
    for (const std::vector<texelscope::Ring>& rings : region.parts) {
        Part& part = converted.parts.emplace_back();
        for (const texelscope::Ring& ring : rings) {
            Ring& vertices = part.rings.emplace_back();
            vertices.reserve(ring.size());
            for (const texelscope::Point& vertex : ring) {
                checkVertex(vertices.emplace_back(Point{vertex.x, vertex.y}));
            }
        }
    }
    return converted;
}

std::vector<Region> toEngine(const std::vector<texelscope::Region>& regions) {
    std::vector<Region> converted;
    converted.reserve(regions.size());
    for (const texelscope::Region& region : regions) {
        converted.push_back(toEngine(region));
    }
    return converted;
}

std::vector<Region> toEngine(const texelscope::RegionSet& set) {
    std::vector<Region> converted;
    converted.reserve(set.regions.size());
    for (const texelscope::NamedRegion& named : set.regions) {
        Region& region = converted.emplace_back(toEngine(named.outline));
        const texelscope::PlanePosition& at = named.position;
        region.name = named.name;
        region.color = named.color;
        region.position = {at.c, at.z, at.t, at.plane};
        if (!named.runs.empty()) {
            region.parts.push_back({.bitmap = bitmapOf(named.runs)});
        }
    }
    return converted;
}

std::optional<Size> statedSize(int width, int height) {
    if (width == 0 && height == 0) {
        return std::nullopt;
    }
    return toEngine(texelscope::Format{width, height}).size();
}

void checkStatedSize(const std::optional<Size>& stated, Size frame) {
    if (stated && *stated != frame) {
        throw Error(fmt::format("the regions are for a {}x{} image, and this one is {}x{}; read "
                                "them for this image, with rescaling if it is a resized copy",
                                stated->width, stated->height, frame.width, frame.height));
    }
}

std::vector<Region> regionsForFrame(const texelscope::RegionSet& set, Size frame) {
    checkStatedSize(statedSize(set.width, set.height), frame);
    return toEngine(set);
}

texelscope::RegionSet toInstalled(std::span<const Region> regions, Size frame) {
    texelscope::RegionSet set{.width = frame.width, .height = frame.height};
    set.regions.reserve(regions.size());
    for (const Region& region : regions) {
        set.regions.push_back(toNamed(region));
    }
    return set;
}

} // namespace txs::api
