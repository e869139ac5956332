#include "core/track.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/shape.hpp"

namespace txs {
namespace {

enum class Outline : std::uint8_t { Closed, Open, Points };

Point partWay(Point from, Point to, double share) {
    return {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

double gapBetween(Point a, Point b) {
    return std::hypot(a.x - b.x, a.y - b.y);
}

/// How far along the path each vertex lies.
std::vector<double> distancesAlong(const Ring& path) {
    std::vector<double> distances{0};
    for (std::size_t index = 1; index < path.size(); ++index) {
        distances.push_back(distances.back() + gapBetween(path[index - 1], path[index]));
    }
    return distances;
}

/// The first vertex of `other` whose share of its path is nearest to that of `vertex` in `own`.
std::size_t partnerOf(std::size_t vertex, const std::vector<double>& own,
                      const std::vector<double>& other) {
    const auto shareIn = [](const std::vector<double>& path) {
        return [&path](double distance) { return path.back() > 0 ? distance / path.back() : 0; };
    };
    const double wanted = shareIn(own)(own[vertex]);
    const auto share = shareIn(other);
    auto found = std::ranges::lower_bound(other, wanted, {}, share);
    if (found == other.end() ||
        (found != other.begin() && wanted - share(found[-1]) <= share(*found) - wanted)) {
        found = std::ranges::lower_bound(other, found[-1]);
    }
    return static_cast<std::size_t>(found - other.begin());
}

/// Adds vertices that share one partner, less those that have come closer than half their mean
/// spacing on a path of that `length`.
void addThinned(Ring& ring, std::span<const Point> fan, double length) {
    const double least = length / (2.0 * static_cast<double>(fan.size()));
    const std::size_t first = ring.size();
    ring.push_back(fan.front());
    for (std::size_t index = 1; index + 1 < fan.size(); ++index) {
        if (gapBetween(ring.back(), fan[index]) >= least) {
            ring.push_back(fan[index]);
        }
    }
    if (ring.size() == first + 1 && gapBetween(fan.front(), fan.back()) < least) {
        ring.back() = partWay(fan.front(), fan.back(), 0.5);
    } else if (fan.size() > 1) {
        ring.push_back(fan.back());
    }
}

Ring pathBetween(const Ring& from, const Ring& to, double share) {
    const std::vector<double> alongFrom = distancesAlong(from);
    const std::vector<double> alongTo = distancesAlong(to);
    std::vector<std::vector<std::size_t>> partners(from.size());
    std::vector<bool> paired(to.size());
    for (std::size_t vertex = 0; vertex < from.size(); ++vertex) {
        paired[partners[vertex].emplace_back(partnerOf(vertex, alongFrom, alongTo))] = true;
    }
    for (std::size_t vertex = 0; vertex < to.size(); ++vertex) {
        if (!paired[vertex]) {
            partners[partnerOf(vertex, alongTo, alongFrom)].push_back(vertex);
        }
    }
    Ring path;
    for (std::size_t first = 0, end = 0; first < from.size(); first = end) {
        std::vector<std::size_t>& own = partners[first];
        std::ranges::sort(own);
        Ring fan;
        do {
            for (const std::size_t partner : own) {
                fan.push_back(partWay(from[end], to[partner], share));
            }
        } while (++end < from.size() && own.size() == 1 && partners[end] == own);
        addThinned(path, fan,
                   alongFrom[end - 1] - alongFrom[first] + alongTo[own.back()] - alongTo[own[0]]);
    }
    return path;
}

Ring ringBetween(Ring from, Ring to, double share) {
    from.push_back(from.front());
    to.push_back(to.front());
    Ring ring = pathBetween(from, to, share);
    ring.resize(std::max<std::size_t>(ring.size() - 1, 1));
    return ring;
}

Part partOfKey(const TrackKey& key, FillRule rule) {
    return key.part.shape && key.turn != 0 ? turnedPart(*key.part.shape, key.turn, rule) : key.part;
}

Part partBetween(const TrackKey& from, const TrackKey& to, double share, FillRule rule,
                 Outline outline) {
    if (from.part.shape && to.part.shape) {
        const Shape& a = *from.part.shape;
        const Shape& b = *to.part.shape;
        // The shorter way round, and anticlockwise for half a turn.
        const double turn =
            to.turn - from.turn - 360 * std::floor((to.turn - from.turn + 180) / 360);
        return turnedPart({a.kind, partWay(a.low, b.low, share), partWay(a.high, b.high, share)},
                          from.turn + turn * share, rule);
    }
    const auto hasVertices = [](const Part& part) {
        return !part.rings.empty() && std::ranges::count(part.rings, Ring()) == 0;
    };
    if (!hasVertices(from.part) || !hasVertices(to.part) ||
        from.part.rings.size() != to.part.rings.size()) {
        return partOfKey(from, rule);
    }
    Part between;
    for (std::size_t ring = 0; ring < from.part.rings.size(); ++ring) {
        const Ring& a = from.part.rings[ring];
        const Ring& b = to.part.rings[ring];
        if (outline == Outline::Points && a.size() + b.size() > 2) {
            return from.part;
        }
        between.rings.push_back(outline == Outline::Closed ? ringBetween(a, b, share)
                                                           : pathBetween(a, b, share));
    }
    return between;
}

std::optional<Part> outlineOn(const ShapeTrack& track, std::size_t frame, FillRule rule,
                              Outline outline) {
    const auto next = std::ranges::upper_bound(track, frame, {}, &TrackKey::frame);
    if (next == track.begin() || next[-1].outside) {
        return std::nullopt;
    }
    const TrackKey& last = next[-1];
    if (last.frame == frame || next == track.end()) {
        return partOfKey(last, rule);
    }
    const double share =
        static_cast<double>(frame - last.frame) / static_cast<double>(next->frame - last.frame);
    return partBetween(last, *next, share, rule, outline);
}

} // namespace

std::optional<Part> partOn(const ShapeTrack& track, std::size_t frame, FillRule rule) {
    return outlineOn(track, frame, rule, Outline::Closed);
}

std::optional<Region> onFrame(const Region& region, std::size_t frame) {
    if (region.frames->tracks.empty()) {
        return region.frames->only.value_or(frame) == frame ? std::optional(region) : std::nullopt;
    }
    std::vector<Part> parts;
    for (const ShapeTrack& track : region.frames->tracks) {
        if (std::optional<Part> part = partOn(track, frame, region.rule)) {
            parts.push_back(std::move(*part));
        }
    }
    if (parts.empty()) {
        return std::nullopt;
    }
    // Member by member, as a copy would take every key along for each frame.
    return Region{region.name,      region.rule,
                  std::move(parts), region.color,
                  region.visible,   region.position,
                  region.origin,    region.processed,
                  region.identity,  FrameScope{.only = frame}};
}

std::optional<Mark> onFrame(const Mark& mark, std::size_t frame) {
    if (mark.frames->tracks.empty()) {
        return mark.frames->only.value_or(frame) == frame ? std::optional(mark) : std::nullopt;
    }
    std::optional<Part> part =
        outlineOn(mark.frames->tracks[0], frame, FillRule::Center,
                  mark.kind == Mark::Kind::Line ? Outline::Open : Outline::Points);
    if (!part || part->rings.empty()) {
        return std::nullopt;
    }
    return Mark{mark.name,  mark.kind,     std::move(part->rings[0]),
                mark.width, mark.position, FrameScope{.only = frame}};
}

std::pair<std::size_t, std::size_t> namedFrames(const FrameScope& scope) {
    std::pair range{scope.only.value_or(SIZE_MAX), scope.only.value_or(0)};
    for (const ShapeTrack& track : scope.tracks) {
        range = {std::min(range.first, track.front().frame),
                 std::max(range.second, track.back().frame)};
    }
    return range;
}

} // namespace txs
