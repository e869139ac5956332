#include "document/sculpting.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/components.hpp"
#include "core/outline.hpp"
#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "document/clipping.hpp"
#include "document/shapes.hpp"

namespace txs::document {
namespace {

/// Outlines that are this near count as touching.
constexpr double touchingGap = 0.01;
/// A cut that grazes an outline takes off fewer pixels than this, which make no region.
constexpr std::uint64_t leastPiece = 4;

bool isBitmap(const Part& part) {
    return part.bitmap != nullptr;
}

Region regionOfParts(std::vector<Part> parts, FillRule rule) {
    return {.rule = rule, .parts = std::move(parts)};
}

/// Under `opencv` a spur with no area has pixels, as in what findContours gives for a thin line.
bool losesSpurs(const Region& before, std::vector<Part> after) {
    if (before.rule != FillRule::OpenCv) {
        return false;
    }
    const Rect box = pixelBounds(before);
    const auto inBox = [&](const Region& region) {
        return rasterize(region, box).moved(-box.x, -box.y);
    };
    const SpanMask kept = inBox(regionOfParts(std::move(after), FillRule::OpenCv));
    return !without(inBox(before), widened(kept, 1, box.size())).spans.empty();
}

/// The pixels that are inside the other, or else outside it. Nothing if that is all of them.
std::optional<std::vector<Part>> trimmedPixels(const Region& region, const Region& other,
                                               bool inside) {
    const SpanMask pixels = allPixelsOf(region);
    const SpanMask cut = rasterize(other, pixelBounds(region));
    SpanMask left = inside ? overlap(pixels, cut) : without(pixels, cut);
    return left == pixels ? std::nullopt : std::optional(partsLike(region, std::move(left)));
}

/// Likewise for a region of one part. `cutter` is the other's outline.
std::optional<std::vector<Part>> trimmedPart(const Region& part, const Region& other,
                                             std::span<const Ring> cutter, bool inside) {
    if (isBitmap(part.parts.front())) {
        return trimmedPixels(part, other, inside);
    }
    const std::vector<Ring>& rings = part.parts.front().rings;
    std::vector<Part> left = combined(SetOperation::Difference, rings, cutter);
    std::vector<Part> taken = combined(SetOperation::Intersection, rings, cutter);
    std::vector<Part> all = left;
    all.insert(all.end(), taken.begin(), taken.end());
    if (losesSpurs(part, std::move(all))) {
        return trimmedPixels(part, other, inside);
    }
    if (inside) {
        std::swap(left, taken);
    }
    return taken.empty() ? std::nullopt : std::optional(std::move(left));
}

bool trimParts(Region& region, const Region& other, bool inside) {
    const std::vector<Ring> cutter = outlineOf(other);
    std::vector<Part> parts;
    bool met = false;
    for (Part& part : region.parts) {
        if (const auto left =
                trimmedPart(regionOfParts({part}, region.rule), other, cutter, inside)) {
            parts.insert(parts.end(), left->begin(), left->end());
            met = true;
        } else {
            parts.push_back(std::move(part));
        }
    }
    region.parts = std::move(parts);
    return met;
}

bool trim(Region& region, const Region& other, bool inside) {
    if (!followsPixels(region)) {
        return trimParts(region, other, inside);
    }
    const std::optional<std::vector<Part>> left = trimmedPixels(region, other, inside);
    region.parts = left.value_or(region.parts);
    return left.has_value();
}

/// The parts that the outline touches become one with it, in the place of the first.
std::vector<Part> joinedTo(const std::vector<Part>& parts, std::span<const Ring> outline) {
    const std::vector<Ring> reach = grown(outline, touchingGap);
    std::vector<Part> joined = combined(SetOperation::Union, outline, {});
    std::vector<Part> untouched;
    std::optional<std::ptrdiff_t> following;
    // Backwards, so that the earliest has its first vertex and its direction kept.
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
        if (combined(SetOperation::Intersection, part->rings, reach).empty()) {
            untouched.insert(untouched.begin(), *part);
        } else {
            joined = combined(SetOperation::Union, part->rings, ringsOf(joined));
            following = std::ssize(untouched);
        }
    }
    untouched.insert(untouched.end() - following.value_or(0), joined.begin(), joined.end());
    return untouched;
}

/// From the first vertex of `small` to the outline of `piece`.
double gapTo(const Part& small, const Part& piece) {
    const Point from = small.rings.front().front();
    double least = INFINITY;
    for (const Ring& ring : piece.rings) {
        for (std::size_t index = 0; index < ring.size(); ++index) {
            const Point next = ring[(index + 1) % ring.size()];
            least = std::min(least, distance(from, nearestOnSegment(ring[index], next, from)));
        }
    }
    return least;
}

/// With the number of pixels of each.
std::vector<std::uint64_t> sortLargestFirst(Pieces& pieces, FillRule rule) {
    std::vector<std::pair<std::uint64_t, std::vector<Part>>> sized;
    for (std::vector<Part>& parts : pieces) {
        const Region piece = regionOfParts(parts, rule);
        sized.emplace_back(extentOf(piece, pixelBounds(piece)).count, std::move(parts));
    }
    std::ranges::stable_sort(sized, [](auto& a, auto& b) { return a.first > b.first; });
    std::vector<std::uint64_t> counts;
    for (std::size_t index = 0; index < sized.size(); ++index) {
        counts.push_back(sized[index].first);
        pieces[index] = std::move(sized[index].second);
    }
    return counts;
}

Pieces cutOutline(const Region& region, const Ring& path) {
    Pieces pieces;
    std::vector<Part> loose;
    for (const Part& part : region.parts) {
        std::vector<Part> own = piecesAlong(part.rings, path);
        if (own.size() <= combined(SetOperation::Union, part.rings, {}).size()) {
            loose.push_back(part);
            continue;
        }
        for (Part& piece : own) {
            pieces.push_back({std::move(piece)});
        }
    }
    const std::vector<std::uint64_t> counts = sortLargestFirst(pieces, region.rule);
    if (pieces.size() < 2 || counts[1] == 0) {
        return {};
    }
    for (; pieces.size() > 2 && counts[pieces.size() - 1] < leastPiece; pieces.pop_back()) {
        loose.push_back(std::move(pieces.back().front()));
    }
    for (Part& part : loose) {
        if (!part.rings.empty() && !part.rings.front().empty()) {
            std::ranges::min_element(pieces, {}, [&](const std::vector<Part>& piece) {
                return gapTo(part, piece.front());
            })->push_back(std::move(part));
        }
    }
    sortLargestFirst(pieces, region.rule);
    return pieces;
}

/// Whether its outline cannot stand for it.
bool needsPixels(const Region& region) {
    return std::ranges::any_of(region.parts, isBitmap) || followsPixels(region) ||
           losesSpurs(region, combined(SetOperation::Union, outlineOf(region), {}));
}

} // namespace

SpanMask allPixelsOf(const Region& region) {
    return rasterize(region, pixelBounds(region));
}

bool followsPixels(const Region& region) {
    if (std::ranges::all_of(region.parts, isBitmap)) {
        return !region.parts.empty();
    }
    const auto whole = [](Point at) { return at == Point{std::floor(at.x), std::floor(at.y)}; };
    const auto onGrid = [&](const Part& part) {
        return !part.shape && !part.rings.empty() && std::ranges::all_of(part.rings.front(), whole);
    };
    return region.rule == FillRule::Center && std::ranges::all_of(region.parts, onGrid) &&
           region.parts == traceForCenter(allPixelsOf(region));
}

std::vector<Part> partsLike(const Region& model, SpanMask pixels) {
    if (pixels.spans.empty()) {
        return {};
    }
    if (std::ranges::any_of(model.parts, isBitmap)) {
        return {{.bitmap = std::make_shared<const SpanMask>(std::move(pixels))}};
    }
    if (model.rule != FillRule::OpenCv) {
        return traceForCenter(pixels);
    }
    std::vector<Part> parts;
    for (Ring& ring : traceForOpenCv(pixels)) {
        parts.push_back({{std::move(ring)}});
    }
    return parts;
}

std::vector<Ring> outlineOf(const Region& region) {
    std::vector<Ring> outline;
    for (const Part& part : region.parts) {
        std::vector<Ring> own = isBitmap(part) ? ringsOf(traceForCenter(*part.bitmap)) : part.rings;
        outline =
            outline.empty() ? std::move(own) : ringsOf(combined(SetOperation::Union, outline, own));
    }
    return outline;
}

void merge(Region& region, const Region& other) {
    const bool bitmap = !region.parts.empty() && std::ranges::all_of(region.parts, isBitmap);
    if (!bitmap && !(followsPixels(region) && followsPixels(other))) {
        std::vector<Part> parts = joinedTo(region.parts, outlineOf(other));
        if (!losesSpurs(region, parts) &&
            (region.rule != other.rule || !losesSpurs(other, parts))) {
            region.parts = std::move(parts);
            return;
        }
    }
    region.parts = partsLike(region, unite(allPixelsOf(region), allPixelsOf(other)));
}

bool subtract(Region& region, const Region& other) {
    return trim(region, other, false);
}

bool subtract(Region& region, const Ring& cut) {
    // A bitmap has no rule of its own, so it loses the pixels that are seen to be in the cut.
    const bool bitmap = std::ranges::any_of(region.parts, isBitmap);
    return trimParts(region, Region::polygon(cut, bitmap ? FillRule::Center : region.rule), false);
}

bool keepInside(Region& region, const Region& other) {
    return trim(region, other, true);
}

Pieces cutAlong(const Region& region, const Ring& path) {
    if (!needsPixels(region)) {
        return cutOutline(region, path);
    }
    SpanMask rest = allPixelsOf(region);
    Pieces pieces = cutOutline(regionOfParts(traceForCenter(rest), FillRule::Center), path);
    for (std::size_t index = pieces.size(); index-- > 0;) {
        SpanMask own =
            index == 0 ? rest
                       : overlap(rest, allPixelsOf(regionOfParts(pieces[index], FillRule::Center)));
        rest = without(rest, own);
        pieces[index] = partsLike(region, std::move(own));
    }
    return pieces;
}

Pieces separated(const Region& region) {
    Pieces pieces;
    if (needsPixels(region)) {
        const SpanMask pixels = allPixelsOf(region);
        const Components components = connectedComponents(pixels, Joined::ByCorners);
        std::vector<SpanMask> masks(components.count);
        for (std::size_t span = 0; span < pixels.spans.size(); ++span) {
            masks[components.labels[span]].spans.push_back(pixels.spans[span]);
        }
        for (SpanMask& mask : masks) {
            pieces.push_back(partsLike(region, std::move(mask)));
        }
    } else {
        for (Part& part : combined(SetOperation::Union, outlineOf(region), {})) {
            pieces.push_back({std::move(part)});
        }
    }
    sortLargestFirst(pieces, region.rule);
    return pieces;
}

} // namespace txs::document
