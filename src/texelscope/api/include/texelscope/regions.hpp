#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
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

/// What a region is known by, whatever becomes of its name and shape. An id is text, as a file may
/// hold a number or a word, and is empty where there is none.
struct Identity {
    /// Its own, such as an annotation's or a track's.
    std::string id{};
    std::string classId{};
    std::string imageId{};
    std::optional<double> score{};
    /// Its value in a label image, or its number among a frame's objects, or else 0.
    std::uint64_t number = 0;
    bool crowd = false;
};

/// An upright box or ellipse, by two opposite corners.
struct Box {
    Point low{};
    Point high{};
    bool ellipse = false;
};

/// One moving part of a region, as it was set on one frame. It is interpolated up to the next key.
struct TrackKey {
    std::size_t frame = 0;
    // One of these three.
    std::optional<Box> box{};
    std::vector<Ring> rings{};
    std::vector<PixelRun> runs{};
    /// Of a box or an ellipse: degrees clockwise about its centre.
    double turn = 0;
    /// It is gone from this frame until the next key.
    bool outside = false;
};

/// A region as files and `Device::findObjects` give it: the union of its outline and its runs.
struct NamedRegion {
    std::string name{};
    Region outline{};
    /// Of a bitmap, in any order. Coordinates are at most 2^30 in magnitude.
    std::vector<PixelRun> runs{};
    // These two are kept for writing, and never change a figure.
    /// 0xRRGGBB.
    std::optional<std::uint32_t> color{};
    PlanePosition position{};
    Identity identity{};
    /// The one frame that it is on, from 0. On any other it has no pixels.
    std::optional<std::size_t> frame{};
    /// The keys of each moving part, in rising order of frame. They stand in for outline and runs.
    std::vector<std::vector<TrackKey>> tracks{};
    /// What its one ring was drawn as, for the formats that tell boxes from polygons. The ring
    /// alone gives the pixels.
    std::optional<Box> drawnAs{};
};

struct RegionSet {
    std::vector<NamedRegion> regions{};
    /// Of the image that they are for, or 0 if it is not known. Frames of another size throw Error.
    int width = 0;
    int height = 0;
    /// That image's path, or empty.
    std::string image{};
    /// As in LabelMe's files. A region that has a class id has a class in any case.
    bool namesAreClasses = false;
    /// The image's id in a data set, where no region has one of its own.
    std::string imageId{};

    /// Other regions of the same image.
    [[nodiscard]] RegionSet withRegions(std::vector<NamedRegion> others) const {
        RegionSet set{std::move(others), width, height, image, namesAreClasses, imageId};
        if (!regions.empty() && !regions.front().identity.imageId.empty()) {
            set.imageId = regions.front().identity.imageId;
        }
        return set;
    }
};

/// Those that are on that frame, as they are there. The result applies to any frame.
TEXELSCOPE_API RegionSet regionsOnFrame(const RegionSet& regions, std::size_t frame);

} // namespace texelscope
