#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/region.hpp"

namespace txs::gl {

// Drivers snap vertices and break ties in their own ways, so a triangle along an edge is never
// exact. The rasterizer is therefore given whole-pixel rectangles only, and those along an edge
// carry an integer test.
//
// A pixel is inside a part if an odd number of edges lie to its left. Each edge is cut into short
// pieces. A piece flips the pixels to its right within its own box, by the test. What remains is
// a ring of vertical steps, which plain rectangles fill.

/// shaders/mask/pieces.vert has the same layout.
struct MaskPiece {
    Rect box;
    /// a, b, c and d of the test 0 <= a x + b y + c < d, modulo 2^32.
    std::array<std::uint32_t, 4> test{};
};

/// Each list is one draw. Parts in one layer must not overlap in the texture.
struct MaskLayer {
    /// These two flip the stencil.
    std::vector<MaskPiece> edges;
    std::vector<MaskPiece> steps;
    /// These set the mask where the stencil is odd, and clear the stencil.
    std::vector<MaskPiece> covers;
};

struct MaskPieces {
    std::vector<MaskLayer> layers;
    /// These two set the mask: the outlines of the `opencv` rule, and the spans of bitmaps.
    std::vector<MaskPiece> lines;
    std::vector<MaskPiece> spans;

    /// Adds the region's pixels within `area`, whose first pixel goes to texel (x, y).
    void add(const Region& region, const Rect& area, int x, int y);
};

} // namespace txs::gl
