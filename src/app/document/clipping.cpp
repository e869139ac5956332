#include "document/clipping.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include <clipper.hpp>

#include "document/shapes.hpp"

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

/// `offset` holds paths in that many steps to the pixel.
std::vector<Ring> offsetRings(ClipperLib::ClipperOffset& offset, double by, double steps,
                              double cleaning) {
    ClipperLib::Paths paths;
    offset.Execute(paths, by * steps);
    if (cleaning > 0) {
        ClipperLib::CleanPolygons(paths, cleaning * steps);
    }
    std::vector<Ring> rings;
    for (const ClipperLib::Path& path : paths) {
        Ring ring;
        for (const ClipperLib::IntPoint& at : path) {
            ring.push_back({static_cast<double>(at.X) / steps, static_cast<double>(at.Y) / steps});
        }
        if (!ring.empty()) {
            rings.push_back(std::move(ring));
        }
    }
    return rings;
}

ClipperLib::Path pathInSteps(const Ring& ring, double steps) {
    ClipperLib::Path path;
    for (const Point at : ring) {
        path.emplace_back(std::llround(at.x * steps), std::llround(at.y * steps));
    }
    return path;
}

/// Closes the hair's breadth that a cut leaves: each new vertex goes to an old one that is that
/// near, or to its twin across the cut.
void weld(std::vector<Part>& pieces, std::span<const Ring> before) {
    constexpr double reach = 2e-3;
    std::set<std::pair<double, double>> old;
    for (const Ring& ring : before) {
        for (const Point at : ring) {
            old.emplace(at.x, at.y);
        }
    }
    std::set<std::pair<double, double>> anchors = old;
    const auto welded = [&](Point at) {
        auto near = anchors.lower_bound({at.x - reach, 0});
        for (; near != anchors.end() && near->first <= at.x + reach; ++near) {
            if (distance({near->first, near->second}, at) <= reach) {
                return Point{near->first, near->second};
            }
        }
        at = {std::round(at.x * 1e4) / 1e4 + 0.0, std::round(at.y * 1e4) / 1e4 + 0.0};
        anchors.emplace(at.x, at.y);
        return at;
    };
    for (Part& piece : pieces) {
        for (Ring& ring : piece.rings) {
            for (Point& at : ring) {
                at = old.contains({at.x, at.y}) ? at : welded(at);
            }
        }
    }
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

std::vector<Part> piecesAlong(std::span<const Ring> rings, const Ring& path) {
    ClipperLib::ClipperOffset offset;
    offset.AddPath(pathInSteps(path, stepsInPixel), ClipperLib::jtSquare, ClipperLib::etOpenSquare);
    std::vector<Part> apart = combined(SetOperation::Difference, rings,
                                       offsetRings(offset, 4 / stepsInPixel, stepsInPixel, 0));
    weld(apart, rings);
    // Where the path has only gone into a piece, it has left a slit with no area.
    std::vector<Part> pieces;
    for (const Part& piece : apart) {
        if (Part whole{ringsOf(combined(SetOperation::Union, piece.rings, {}))};
            !whole.rings.empty()) {
            pieces.push_back(std::move(whole));
        }
    }
    return pieces;
}

std::vector<Ring> swept(const Ring& path, double radius, double tolerance) {
    const double steps = std::round(10 / tolerance);
    ClipperLib::ClipperOffset offset(2, tolerance * steps);
    offset.AddPath(pathInSteps(path, steps), ClipperLib::jtRound, ClipperLib::etOpenRound);
    return offsetRings(offset, radius, steps, tolerance / 2);
}

std::vector<Ring> grown(std::span<const Ring> rings, double margin) {
    if (margin == 0) {
        return {rings.begin(), rings.end()};
    }
    // An offset goes by the direction of each ring, which this settles.
    ClipperLib::Paths paths = VertexGrid().pathsOf(rings);
    ClipperLib::SimplifyPolygons(paths);
    ClipperLib::ClipperOffset offset;
    offset.AddPaths(paths, ClipperLib::jtMiter, ClipperLib::etClosedPolygon);
    return offsetRings(offset, margin, stepsInPixel, 0);
}

std::vector<Ring> ringsOf(std::span<const Part> parts) {
    std::vector<Ring> rings;
    for (const Part& part : parts) {
        rings.insert(rings.end(), part.rings.begin(), part.rings.end());
    }
    return rings;
}

} // namespace txs::document
