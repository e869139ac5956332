#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "convert.hpp"
#include "core/shape.hpp"
#include "core/track.hpp"

namespace txs::api {
namespace {

/// Either way between the installed Identity and the engine's. A member that is added to one alone
/// fails to compile here.
template <typename To, typename From> To copyOfIdentity(const From& from) {
    const auto& [id, classId, imageId, score, number, crowd] = from;
    return {id, classId, imageId, score, number, crowd};
}

std::shared_ptr<const SpanMask> bitmapOf(const std::vector<texelscope::PixelRun>& runs) {
    return std::make_shared<SpanMask>(toEngine(runs));
}

Part partOf(const std::vector<texelscope::Ring>& rings) {
    Part part;
    for (const texelscope::Ring& ring : rings) {
        Ring& vertices = part.rings.emplace_back();
        vertices.reserve(ring.size());
        for (const texelscope::Point& vertex : ring) {
            checkVertex(vertices.emplace_back(Point{vertex.x, vertex.y}));
        }
    }
    return part;
}

Shape shapeOfBox(const texelscope::Box& box) {
    return Shape::between(box.ellipse ? Shape::Kind::Ellipse : Shape::Kind::Rectangle,
                          {box.low.x, box.low.y}, {box.high.x, box.high.y});
}

std::optional<texelscope::Box> boxOf(const std::optional<Shape>& shape) {
    return shape ? std::optional(texelscope::Box{{shape->low.x, shape->low.y},
                                                 {shape->high.x, shape->high.y},
                                                 shape->kind == Shape::Kind::Ellipse})
                 : std::nullopt;
}

ShapeTrack trackOf(const std::vector<texelscope::TrackKey>& keys, FillRule rule) {
    if (keys.empty() || std::ranges::adjacent_find(keys, std::greater_equal(),
                                                   &texelscope::TrackKey::frame) != keys.end()) {
        throw Error("a track needs keys, in rising order of frame");
    }
    ShapeTrack track;
    for (const texelscope::TrackKey& key : keys) {
        if (!std::isfinite(key.turn)) {
            throw Error("a track's turn must be finite");
        }
        Part part = key.box            ? shapePart(shapeOfBox(*key.box), rule)
                    : key.runs.empty() ? partOf(key.rings)
                                       : Part{.bitmap = bitmapOf(key.runs)};
        track.push_back({key.frame, std::move(part), key.turn, key.outside});
    }
    return track;
}

texelscope::TrackKey toInstalled(const TrackKey& key) {
    texelscope::TrackKey installed{key.frame, boxOf(key.part.shape), {}, {}, key.turn, key.outside};
    if (!key.part.shape && !key.part.bitmap) {
        installed.rings = api::toInstalled(key.part.rings);
    } else if (key.part.bitmap) {
        installed.runs = api::toInstalled(*key.part.bitmap);
    }
    return installed;
}

texelscope::NamedRegion toNamed(const Region& region) {
    const StackPosition& at = region.position;
    texelscope::NamedRegion named{.name = region.name,
                                  .color = region.color,
                                  .position = {at.c, at.z, at.t, at.plane},
                                  .identity = copyOfIdentity<texelscope::Identity>(region.identity),
                                  .frame = region.frames->only,
                                  .drawnAs = boxOf(shapeOf(region))};
    named.outline.rule = region.rule == FillRule::Center ? texelscope::FillRule::Center
                         : region.rule == FillRule::Coco ? texelscope::FillRule::Coco
                                                         : texelscope::FillRule::OpenCv;
    for (const Part& part : region.parts) {
        if (part.bitmap) {
            const std::vector<texelscope::PixelRun> runs = api::toInstalled(*part.bitmap);
            named.runs.insert(named.runs.end(), runs.begin(), runs.end());
        } else {
            named.outline.parts.push_back(api::toInstalled(part.rings));
        }
    }
    for (const ShapeTrack& track : region.frames->tracks) {
        std::vector<texelscope::TrackKey>& keys = named.tracks.emplace_back();
        for (const TrackKey& key : track) {
            keys.push_back(toInstalled(key));
        }
    }
    return named;
}

} // namespace

SpanMask toEngine(const std::vector<texelscope::PixelRun>& runs) {
    constexpr int farthest = 1 << 30;
    std::vector<Span> spans(runs.size());
    // Most runs come from a SpanMask, and need no more work.
    bool tidy = true;
    Span last{-farthest - 1};
    for (std::size_t at = 0; at < runs.size(); ++at) {
        const Span run{runs[at].y, runs[at].begin, runs[at].end};
        if (run.end < run.begin || run.begin < -farthest || run.end > farthest ||
            run.y < -farthest || run.y > farthest) {
            throw Error(
                fmt::format("{} to {} in row {} is no run of pixels", run.begin, run.end, run.y));
        }
        tidy = tidy && run.begin < run.end &&
               (run.y > last.y || (run.y == last.y && run.begin > last.end));
        spans[at] = last = run;
    }
    return tidy ? SpanMask{std::move(spans)} : SpanMask::fromSpans(std::move(spans));
}

std::vector<texelscope::PixelRun> toInstalled(const SpanMask& pixels) {
    std::vector<texelscope::PixelRun> runs(pixels.spans.size());
    std::transform(pixels.spans.begin(), pixels.spans.end(), runs.begin(), [](const Span& span) {
        return texelscope::PixelRun{span.y, span.begin, span.end};
    });
    return runs;
}

std::vector<texelscope::Ring> toInstalled(const std::vector<Ring>& rings) {
    std::vector<texelscope::Ring> installed;
    for (const Ring& ring : rings) {
        std::transform(ring.begin(), ring.end(), installed.emplace_back(ring.size()).begin(),
                       [](Point vertex) {
                           return texelscope::Point{vertex.x, vertex.y};
                       });
    }
    return installed;
}

Region toEngine(const texelscope::Region& region) {
    Region converted{.rule = toEngine(region.rule)};
    for (const std::vector<texelscope::Ring>& rings : region.parts) {
        converted.parts.push_back(partOf(rings));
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
        region.identity = copyOfIdentity<Identity>(named.identity);
        if (named.frame) {
            region.frames.edit().only = named.frame;
        }
        if (named.drawnAs && region.parts.size() == 1) {
            region.parts[0].shape = shapeOfBox(*named.drawnAs);
        }
        for (const std::vector<texelscope::TrackKey>& keys : named.tracks) {
            region.frames.edit().tracks.push_back(trackOf(keys, region.rule));
        }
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
    return frameSize(width, height);
}

void checkStatedSize(const std::optional<Size>& stated, Size frame) {
    if (stated && *stated != frame) {
        throw Error(fmt::format("the regions are for a {}x{} image, and this one is {}x{}; if it "
                                "is a resized copy, transform them, or read them with rescaling",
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

texelscope::RegionSet texelscope::regionsOnFrame(const RegionSet& regions, std::size_t frame) {
    return txs::api::translatingErrors([&] {
        RegionSet there = regions.withRegions({});
        for (const txs::Region& region : txs::api::toEngine(regions)) {
            if (std::optional<txs::Region> found = onFrame(region, frame)) {
                found->frames = {};
                there.regions.push_back(txs::api::toNamed(*found));
            }
        }
        return there;
    });
}
