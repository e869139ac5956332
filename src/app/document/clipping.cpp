#include "document/clipping.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <clipper.hpp>

#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "io/regions/outline.hpp"

namespace txs::document {
namespace {

/// Clipper works in whole numbers. A power of ten keeps new vertices short in a file.
constexpr double stepsInPixel = 1e6;

/// Takes rings to Clipper's grid, and gives their vertices back unrounded.
class VertexGrid {
public:
    ClipperLib::Paths pathsOf(std::span<const Ring> rings) {
        ClipperLib::Paths paths;
        for (const Ring& ring : rings) {
            ClipperLib::Path& path = paths.emplace_back();
            for (const Point at : ring) {
                path.emplace_back(std::llround(at.x * stepsInPixel),
                                  std::llround(at.y * stepsInPixel));
                known_.try_emplace({path.back().X, path.back().Y}, Known{at, count_++});
            }
            // So that one ring's last vertex is not taken for a neighbour of the next one's first.
            ++count_;
        }
        return paths;
    }

    [[nodiscard]] Ring ringOf(const ClipperLib::Path& path) const {
        std::vector<Known> vertices;
        for (const ClipperLib::IntPoint& at : path) {
            const auto found = known_.find({at.X, at.Y});
            vertices.push_back(found != known_.end()
                                   ? found->second
                                   : Known{{static_cast<double>(at.X) / stepsInPixel,
                                            static_cast<double>(at.Y) / stepsInPixel}});
        }
        if (runsBackwards(vertices)) {
            std::reverse(vertices.begin(), vertices.end());
        }
        const auto earlier = [](const Known& a, const Known& b) { return a.order < b.order; };
        std::rotate(vertices.begin(), std::min_element(vertices.begin(), vertices.end(), earlier),
                    vertices.end());
        Ring ring;
        for (const Known& vertex : vertices) {
            ring.push_back(vertex.at);
        }
        return ring;
    }

private:
    struct Known {
        Point at;
        std::int64_t order = INT64_MAX;
    };

    /// By the earliest of its edges that was given.
    static bool runsBackwards(const std::vector<Known>& vertices) {
        std::int64_t earliest = INT64_MAX;
        bool backwards = false;
        for (std::size_t index = 0; index < vertices.size(); ++index) {
            const std::int64_t from = vertices[index].order;
            const std::int64_t to = vertices[(index + 1) % vertices.size()].order;
            if (std::abs(to - from) == 1 && std::min(from, to) < earliest) {
                earliest = std::min(from, to);
                backwards = to < from;
            }
        }
        return backwards;
    }

    std::map<std::pair<ClipperLib::cInt, ClipperLib::cInt>, Known> known_;
    std::int64_t count_ = 0;
};

SpanMask pixelsOfParts(std::vector<Part> parts, FillRule rule, const Rect& box) {
    return rasterize(Region{.rule = rule, .parts = std::move(parts)}, box);
}

/// Under `opencv` a spur with no area has pixels, as in what findContours gives for a thin line.
bool losesSpurs(const Part& before, std::vector<Part> after, const Ring& cut) {
    const Rect box = pixelBounds(before);
    const auto inBox = [&](std::vector<Part> parts) {
        return pixelsOfParts(std::move(parts), FillRule::OpenCv, box).moved(-box.x, -box.y);
    };
    after.push_back({{cut}});
    return !without(inBox({before}), widened(inBox(std::move(after)), 1, box.size())).spans.empty();
}

/// Nothing if the cut misses it.
std::optional<std::vector<Part>> remainsOf(const Part& part, const Ring& cut, FillRule rule) {
    const std::span cutter(&cut, 1);
    const Rect box = pixelBounds(part);
    // A bitmap has no rule of its own, so it loses the pixels that are seen to be in the cut.
    const auto pixelsLess = [&](const SpanMask& pixels) {
        return without(pixels,
                       pixelsOfParts({{{cut}}}, part.bitmap ? FillRule::Center : rule, box));
    };
    if (part.bitmap) {
        SpanMask left = pixelsLess(*part.bitmap);
        if (left == *part.bitmap) {
            return std::nullopt;
        }
        return left.spans.empty()
                   ? std::vector<Part>()
                   : std::vector{Part{.bitmap = std::make_shared<SpanMask>(std::move(left))}};
    }
    const bool meets = !combined(SetOperation::Intersection, part.rings, cutter).empty();
    std::vector<Part> pieces = combined(SetOperation::Difference, part.rings, cutter);
    if (rule == FillRule::OpenCv && losesSpurs(part, pieces, cut)) {
        const SpanMask pixels = pixelsOfParts({part}, rule, box);
        const SpanMask left = pixelsLess(pixels);
        if (left == pixels) {
            return std::nullopt;
        }
        pieces.clear();
        for (Ring& ring : io::region_io::traceForOpenCv(left)) {
            pieces.push_back({{std::move(ring)}});
        }
        return pieces;
    }
    return meets ? std::optional(std::move(pieces)) : std::nullopt;
}

} // namespace

std::vector<Part> combined(SetOperation operation, std::span<const Ring> first,
                           std::span<const Ring> second) {
    constexpr std::array types{ClipperLib::ctUnion, ClipperLib::ctIntersection,
                               ClipperLib::ctDifference};
    VertexGrid grid;
    ClipperLib::Clipper clipper(ClipperLib::ioPreserveCollinear);
    clipper.AddPaths(grid.pathsOf(first), ClipperLib::ptSubject, true);
    clipper.AddPaths(grid.pathsOf(second), ClipperLib::ptClip, true);
    ClipperLib::PolyTree tree;
    clipper.Execute(types.at(static_cast<std::size_t>(operation)), tree);
    std::vector<Part> parts;
    for (const ClipperLib::PolyNode* node = tree.GetFirst(); node != nullptr;
         node = node->GetNext()) {
        if (!node->IsHole()) {
            Part& part = parts.emplace_back(Part{{grid.ringOf(node->Contour)}});
            for (const ClipperLib::PolyNode* hole : node->Childs) {
                part.rings.push_back(grid.ringOf(hole->Contour));
            }
        }
    }
    return parts;
}

bool subtract(Region& region, const Ring& cut) {
    std::vector<Part> parts;
    bool met = false;
    for (Part& part : region.parts) {
        if (const auto remains = remainsOf(part, cut, region.rule)) {
            parts.insert(parts.end(), remains->begin(), remains->end());
            met = true;
        } else {
            parts.push_back(std::move(part));
        }
    }
    region.parts = std::move(parts);
    return met;
}

} // namespace txs::document
