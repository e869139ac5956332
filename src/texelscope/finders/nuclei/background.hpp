#pragma once

#include "finders/nuclei/grid.hpp"
#include "finders/plane.hpp"

namespace txs::finders {

/// How the background of a plane of floats is found. It is what is left when all that has edges is
/// taken off, by a square that no nucleus holds. It follows the darkest pixels, so it lies some
/// noise under the ground's middle.
struct Levelling {
    /// Of that square, in cells.
    int radius = 0;
    /// How many times the tops of domes of light are restored.
    int domeRounds = 0;
};

struct Background {
    Levelling levelling;
    Grid grid;

    /// Of a whole frame, by the levelling that suits it.
    static Background of(device::Device& host, const Patch& smooth, double noise);
};

/// The samples less a background that covers them, and then less `middle`.
Image lessBackground(const Patch& smooth, const Grid& background, float middle = 0);
/// Likewise for a plane of any size.
Plane lessBackground(const Plane& smooth, const Levelling& levelling, float middle);

} // namespace txs::finders
