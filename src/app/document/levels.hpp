#pragma once

#include <string>

#include "core/region.hpp"
#include "document/view.hpp"

// The arithmetic of a pyramid's levels. A level's scale is how many pixels of full resolution lie
// along one of its own.

namespace txs::document {

/// Sides are rounded when a level is made, so a whole number is taken wherever it fits them.
double scaleOfLevel(Size full, Size level);
Size sizeAtScale(Size full, double scale);
/// Such as "1:16".
std::string scaleName(double scale);

/// The pixels of a level that an area of full resolution touches.
Rect areaAtScale(const Rect& area, double scale, Size level);
/// Likewise, so that nothing small is lost.
SpanMask pixelsAtScale(const SpanMask& pixels, double scale);
Region regionAtScale(const Region& region, double scale);

/// What the canvas shows, with a margin, and so rounded that a small move does not change it.
struct Sight {
    Rect ofImage{};
    Rect ofResult{};
    /// The image's pixels along one of the window's.
    double shrink = 1;

    static Sight of(const View& view);
    /// Whether the eye would miss no detail on a level of that scale.
    [[nodiscard]] bool isSharpAt(double scale) const {
        return scale <= std::max(1.0, 1.25 * shrink);
    }
    bool operator==(const Sight&) const = default;
};

} // namespace txs::document
