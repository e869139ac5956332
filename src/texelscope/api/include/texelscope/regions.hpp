#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <texelscope/types.hpp>

namespace texelscope {

/// The pixels begin <= x < end of row y.
struct PixelRun {
    int y = 0;
    int begin = 0;
    int end = 0;
};

/// The plane of a stack that ImageJ ties a ROI to. Each counts from 1, and 0 means any.
struct PlanePosition {
    int c = 0;
    int z = 0;
    int t = 0;
    /// Its place among all the planes, for a stack that names no axes.
    int plane = 0;
};

/// A region as files and `Cpu::findObjects` give it: the union of its outline and its runs.
struct NamedRegion {
    std::string name{};
    Region outline{};
    /// Of a bitmap, in any order. Coordinates are at most 2^30 in magnitude.
    std::vector<PixelRun> runs{};
    // These two are kept for writing, and never change a figure.
    /// 0xRRGGBB.
    std::optional<std::uint32_t> color{};
    PlanePosition position{};
};

struct RegionSet {
    std::vector<NamedRegion> regions{};
    /// Of the image that they are for, or 0 if it is not known. Frames of another size throw Error.
    int width = 0;
    int height = 0;
    /// That image's path, or empty.
    std::string image{};
};

} // namespace texelscope
