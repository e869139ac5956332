#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>

// Regions as a model's instances: see Device::regionsFromMasks, and for COCO's files, coco.hpp.
//
// These calls work on a region's pixels as runs, within the set's size if it has one, and make no
// full-size mask. Two sets that both have a size must have the same. A region with tracks throws
// Error: take `regionsOnFrame` first.

namespace texelscope {

/// A region's pixels, and the box around them, which is all zeros if there are none.
struct Extent {
    std::int64_t area = 0;
    std::int64_t x = 0;
    std::int64_t y = 0;
    std::int64_t width = 0;
    std::int64_t height = 0;
};

TEXELSCOPE_API std::vector<Extent> extents(const RegionSet& regions);

/// The "counts" that pycocotools gives each region. The set has a size.
TEXELSCOPE_API std::vector<std::string> encodeRle(const RegionSet& regions);
/// The reverse, for one region.
TEXELSCOPE_API std::vector<PixelRun> decodeRle(const std::string& counts, int width, int height);

/// Each region traced along the borders of its pixels, under FillRule::Center. It has a part for
/// each piece: the outer ring, and then its holes. With a `tolerance`, in pixels, vertices are
/// dropped that lie no further than that from the edge that replaces them.
TEXELSCOPE_API std::vector<Region> outlines(const RegionSet& regions, double tolerance = 0);

/// A found region and a true one, by their places.
struct RegionPair {
    std::size_t found = 0;
    std::size_t truth = 0;
    double iou = 0;
};

/// Every pair that shares a pixel, in the order of `found` and then of `truth`. As in pycocotools,
/// the IoU with a true region that is a crowd is the share of the found one that lies in it.
/// Time follows the pairs that touch.
TEXELSCOPE_API std::vector<RegionPair> overlaps(const RegionSet& found, const RegionSet& truth);

struct Matches {
    /// In the order of `found`.
    std::vector<RegionPair> pairs{};
    // NaN where both sides are empty.
    double f1 = 0;
    /// Of the two unions.
    double pixelIou = 0;
};

/// As `texelscope overlap`: one to one, in falling order of IoU where that is over `iou`, and
/// within a class if both have one.
TEXELSCOPE_API Matches match(const RegionSet& found, const RegionSet& truth, double iou = 0.5,
                             bool ignoreClasses = false);

/// The places of the regions that stay, by falling score, when each drops those of lower score
/// whose IoU with it is over `iou`, within its class. Throws Error for a region with no score.
TEXELSCOPE_API std::vector<std::size_t> suppress(const RegionSet& regions, double iou = 0.5,
                                                 bool ignoreClasses = false);

enum class Combination : std::uint8_t { Union, Intersection, Difference };

/// Each region with the one in its place in `others`, or with the only one there. The results are
/// runs, with the names and identities of `regions`.
TEXELSCOPE_API RegionSet combine(const RegionSet& regions, Combination how,
                                 const RegionSet& others);
/// One region, which is the union of them all.
TEXELSCOPE_API RegionSet merge(const RegionSet& regions);

/// The regions on a frame of that size. Vertices move, and each pixel of runs takes the old one
/// under its centre. What is not `shown` is cut off.
TEXELSCOPE_API RegionSet transform(const RegionSet& regions, const Movement& given, int width,
                                   int height);

} // namespace texelscope
