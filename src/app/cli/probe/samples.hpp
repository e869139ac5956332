#pragma once

#include "core/image.hpp"
#include "core/region.hpp"

// Generated inputs for `check` and `bench`, the same on every machine.

namespace txs::cli {

/// Noise over the whole range. Floats lie in [0, 1).
Image noiseImage(const ImageFormat& format);

/// 64 points around the centre. On 3840x3160 their radii are 1,500 and 700 in turn.
Region starRegion(Size frame, FillRule rule = FillRule::OpenCv);
/// 10,000 points around the centre. On 3840x3160 their radii lie between 1,160 and 1,240.
Region outlineRegion(Size frame, FillRule rule = FillRule::OpenCv);
/// 600 large polygons and 5,000 small ones, mixed, under every rule. Each large one is over half as
/// wide as the frame.
std::vector<Region> crowdOfRegions(Size frame);
/// Rough discs of 32 points, with radii of 3% to 20% of the frame's width.
std::vector<Region> instanceRegions(Size frame, int count);
/// Exactly these pixels.
Region boxRegion(const Rect& box);

} // namespace txs::cli
